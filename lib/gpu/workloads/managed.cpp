#include "gpu/workloads/host_timed.h"

namespace bytepath::gpu {
namespace {

// There is one buffer, and its pages follow whoever reads them. So verify shows that the bytes
// survived their moves; that they did move, only the link's ceiling can check.
class Managed final : public HostTimed {
 public:
  Managed(System& system, const LinkCopy& copy)
      : HostTimed(system, copy),
        buffer_(runtime_, Memory::managed, copy.gpu, copy.bytes),
        stream_(runtime_, copy.gpu) {}

  // New contents, so that pages left behind by an earlier move do not pass.
  void poison() override {
    pattern_ = Pattern(++seed_);
    team_.run([&](std::size_t /*member*/) {
      move_to(std::nullopt);
      pattern_.fill(host());
    });
  }

  double run(std::uint64_t passes) override {
    const End on_gpu = copy_.gpu;
    return time_passes(
        passes, [&] { move_to(uploads() ? on_gpu : std::nullopt); },
        [&] { move_to(uploads() ? std::nullopt : on_gpu); });
  }

 private:
  std::span<std::byte> host() const override { return {buffer_.data(), copy_.bytes}; }
  Buffer& device() override { return buffer_; }

  void move_to(End end) {
    runtime_.prefetch(stream_, buffer_.data(), copy_.bytes, end);
    wait(stream_);
  }

  Buffer buffer_;
  Stream stream_;
  std::uint64_t seed_ = 0;
};

}  // namespace

std::unique_ptr<Workload> make_managed(System& system, const LinkCopy& copy) {
  return std::make_unique<Managed>(system, copy);
}

}  // namespace bytepath::gpu

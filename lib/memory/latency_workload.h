// Load-to-use latency: each cache line holds the address of the next, in one random cycle through
// all of them, so no load can start before the last has ended and no prefetcher can guess it.
// One pass is one load.
#pragma once

#include <cstdint>
#include <span>

#include "core/workload.h"
#include "cpu/thread_team.h"
#include "memory/host_buffer.h"

namespace bytepath {

struct LatencySpec {
  std::size_t bytes = 0;
  Placement placement;
  int cpu = 0;
};

// Throws BadInput unless the workload can be made.
void check_latency(const Machine& machine, const LatencySpec& spec);

class LatencyWorkload final : public Workload {
 public:
  LatencyWorkload(const Machine& machine, const LatencySpec& spec);

  void poison() override;
  double run(std::uint64_t passes) override;
  void verify() override;
  Description describe() const override { return description_; }

  std::span<std::byte> memory() const { return buffer_.span(); }

 private:
  // The line that the cycle visits at a step. Computed, since a table would add to the memory.
  std::byte* line_at(std::uint64_t step) const;

  std::size_t line_bytes_;
  std::uint64_t lines_;
  HostBuffer buffer_;
  ThreadTeam team_;
  Description description_;
  const std::byte* position_ = nullptr;
  std::uint64_t first_step_ = 0;
  std::uint64_t steps_ = 0;
  std::uintptr_t checksum_ = 0;
};

}  // namespace bytepath

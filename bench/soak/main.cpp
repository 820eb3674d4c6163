// The soak runs while its benchmark is made. So the benchmark's own row shows the hot machine.
#include <cstdio>
#include <utility>

#include "core/files.h"
#include "core/interrupt.h"
#include "findings/port_watch.h"
#include "findings/verdict.h"
#include "fixtures/program.h"
#include "options/choices.h"
#include "ranks/launcher.h"
#include "soak/error_counters.h"
#include "soak/length.h"
#include "soak/soak.h"
#include "soak/table.h"
#include "transfer/gpu/gpu_back_end.h"
#include "transfer/nic/nic_back_end.h"

namespace bytepath {
namespace {

// Loads that compete are no measure of each other, nor of their paths.
class AllTogether final : public WorkloadWrapper {
 public:
  using WorkloadWrapper::WorkloadWrapper;

  void poison() override { inner_->poison(); }
  double run(std::uint64_t passes) override { return inner_->run(passes); }
  void tune() override {}

  Description describe() const override {
    auto all = inner_->describe();
    return {.size_bytes = all.size_bytes,
            .pass_bytes = all.pass_bytes,
            .throttle_reasons = std::move(all.throttle_reasons)};
  }
};

class SoakProgram final : public Program {
 public:
  SoakProgram() : Program("bytepath-soak", "Keeps a host's main paths loaded, and verifies them") {
    takes_threads_ = false;
    shows_verdict = true;
  }

  void add_options(Options& options) override {
    options.value("--duration", "TIME", "How long: 90s, 10m or 2h (default 10m)",
                  [this](auto text) { timeline_.planned_seconds = soak::parse_length(text); });
    options.value("--loads", "LIST", "Some of " + join(soak::all_parts, ","),
                  [this](auto text) { parts_ = parse_choices(text, soak::all_parts); });
    options.value("--rows", "FILE", "Write the rows there, as they come, and not to the screen",
                  [this](auto text) { rows_path_ = text; });
    options.repeatable("--accept", "ID", accept_help,
                       [this](auto text) { add_accepted(accepted, text); });
  }

  void add_scenarios() override {
    if (launched_ranks().value_or(1) > 1) {
      throw BadInput("a soak loads one host; start it without mpirun, or through the survey");
    }
    if (sizes_.size() > 1) throw BadInput("--sizes: a soak runs at one size; give one, or none");
    start_engine();
    loads_ = soak::main_loads(machine(), engine_->cluster().front(), parts_);
    for (auto& load : loads_) {
      if (!sizes_.empty()) load.most_bytes = load.transfer.bytes = sizes_.front();
      timeline_.tracks.push_back(load.track);
    }
    const Identity identity{.operation = soak::operation, .family = "soak", .variant = "together"};
    const Keys keys{
        {"loads",
         parts_.size() == soak::all_parts.size() ? "" : join({parts_.begin(), parts_.end()}, "+")},
        sizes_or({automatic_size}).front().key};
    add({.identity = identity.with(keys),
         .check = [this] { check(); },
         .make = [this] { return make(); },
         .effort = Effort{.seconds = timeline_.planned_seconds}});
  }

  void describe_host(Host& host) const override {
    host.gpu_system = gpus_->state();
    host.ports = ports_.states();
    host.soak = timeline_;
    host.soak->memory_error_growth = soak::growth_between(
        memory_errors_at_start_, soak::read_memory_errors(machine().host_name));
  }

 private:
  void start_engine() {
    auto gpus = std::make_unique<GpuBackEnd>(machine());
    gpus_ = gpus.get();
    std::vector<std::unique_ptr<BackEnd>> devices;
    devices.push_back(std::move(gpus));
    devices.push_back(make_nic_back_end(machine(), ranks()));
    engine_.emplace(machine(), ranks(), EngineSettings{}, std::move(devices));
    ports_ = PortWatch(usable_nics(machine()));
    memory_errors_at_start_ = soak::read_memory_errors(machine().host_name);
  }

  void check() const {
    if (loads_.empty() && machine().hides_nodes) throw Unavailable("{}", hidden_nodes_message);
    if (loads_.empty())
      throw Unavailable("this host has nothing to load for {}",
                        join({parts_.begin(), parts_.end()}, ", "));
    if (!rows_path_.empty()) check_writable(rows_path_);
    engine_->check(transformed(loads_, &soak::Load::transfer));
  }

  std::unique_ptr<Workload> make() {
    auto workload = soak::make_balanced(*engine_, loads_);
    // From now on an interrupt only ends the soak, and the results are written before the exit.
    interrupts_.emplace();
    if (machine().hides_nodes) show("Only the GPUs are loaded, since the NUMA nodes are hidden.\n");
    show(soak::table_header(timeline_));
    soak::run(*workload, timeline_,
              {[this] { show(soak::table_row(timeline_)); }, DeferInterrupts::is_pending});
    return std::make_unique<AllTogether>(std::move(workload));
  }

  void show(const std::string& line) {
    if (rows_path_.empty()) {
      std::fputs(line.c_str(), stderr);
    } else {
      replace_file(rows_path_, rows_ += line);
    }
  }

  std::set<std::string> parts_{soak::all_parts.begin(), soak::all_parts.end()};
  std::string rows_path_;
  std::string rows_;
  std::optional<WindUpOnInterrupt> interrupts_;
  std::optional<Engine> engine_;
  GpuBackEnd* gpus_ = nullptr;  // the engine's
  PortWatch ports_;
  std::vector<soak::ErrorCounter> memory_errors_at_start_;
  soak::Loads loads_;
  soak::Timeline timeline_{.planned_seconds = 600};
};

}  // namespace
}  // namespace bytepath

int main(int argc, char** argv) {
  bytepath::SoakProgram program;
  return run_program(program, argc, argv);
}

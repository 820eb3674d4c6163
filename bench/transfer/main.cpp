#include <algorithm>
#include <cstdio>

#include "bench/transfer/command_line.h"
#include "bench/transfer/environment.h"
#include "bench/transfer/reference.h"
#include "fixtures/memory_options.h"
#include "fixtures/nic_options.h"
#include "fixtures/program.h"
#include "fixtures/rank_options.h"
#include "transfer/engine.h"
#include "transfer/gpu/gpu_back_end.h"
#include "transfer/nic/nic_back_end.h"
#include "transfer/pass_rules.h"
#include "transfer/presets/matrices.h"

namespace bytepath {
namespace {

class TransferProgram final : public Program {
 public:
  TransferProgram()
      : Program("bytepath-transfer",
                "Any set of simultaneous transfers, from TransferBench's files and presets") {
    takes_threads_ = false;
    takes_counters_ = true;
  }

  std::vector<std::string> translate(std::vector<std::string> arguments) override {
    if (arguments.empty()) return {"help"};
    if (std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "--version") > 0) {
      return arguments;
    }
    arguments = without_old_forms(std::move(arguments));
    environment_ = read_environment(arguments);
    for (const auto& [variable, flag, value] : environment_.flags) {
      arguments.insert(arguments.begin(), fmt::format("--{}={}", flag, value));
      request_.note_variable(flag, variable);
    }
    return arguments;
  }

  void add_options(Options& options) override {
    request_.add_to(options);
    options.flag("--dry-run", "Print each transfer and the memory needed, and stop", dry_run_);
    options.flag("--print", "Print the tests as a file to edit, and stop", prints_file_);
    options.integer("--warmups", "Untimed passes, beyond the usual few", warmups_, 0, 1'000'000);
    options.choice("--verify", "The last pass of each repetition (default), or each pass",
                   verifies_each_, {{"last", false}, {"each", true}});
    options.integer("--byte-offset", "Begin so far into each buffer; a multiple of 4", offset_, 0,
                    GiB);
    memory_.add_to(options);
    options.integer("--block-threads", "Of a kernel's block (default 256)", gpu_.block_threads, 64,
                    gpu::most_block_threads);
    options.integer("--unroll", "Loads in flight in each of them (default 4)", gpu_.unroll, 1,
                    gpu::most_unroll);
    request_.add_knobs_to(options);
    options.section("NICs");
    nics_.add_to(options, "The devices that I0, I1, ... stand for (default all)");
    ranks_options_.add_to(options);
  }

  std::unique_ptr<Ranks> start_ranks() override { return ranks_options_.start(); }

  void add_scenarios() override {
    for (const auto& [variable, flag, value] : environment_.flags) {
      say(fmt::format("{} sets --{}={}", variable, flag, value));
    }
    for (const auto& warning : environment_.warnings) say("warning: " + warning);
    start_engine();
    if (request_.topic()) return;
    ranks().require_same("warm-ups", {std::to_string(warmups_)});
    nic_key_ = nics_.key(ranks());
    suite_ = request_.make_suite(engine_->cluster(), sizes_, !only_prints());
    for (const auto& warning : suite_.warnings) say("warning: " + warning);
    add_cases();
    warn_of_tests();
  }

  bool only_prints() const override { return dry_run_ || prints_file_ || request_.topic(); }

  std::string printout(const std::vector<const Scenario*>& selection) override {
    if (const auto topic = request_.topic()) return reference_text(*topic, engine_->cluster());
    std::vector<const TransferCase*> chosen;
    for (const auto* scenario : selection) {
      chosen.push_back(&cases_.at(scenario - scenarios().data()));
      try {
        if (dry_run_) ranks().together(scenario->check);
      } catch (const Error& error) {
        if (ranks().lost()) throw;
        say(fmt::format("warning: {} would be refused: {}", chosen.back()->name, error.what()));
      }
    }
    return (prints_file_ ? file_text : dry_run_text)(chosen, engine_->cluster()) + suite_.last_echo;
  }

  std::string heading(const std::string& name) const override {
    return headings_.at(short_name(name));
  }

  std::string summary(const std::vector<Result>& results) const override {
    return suite_.last_echo + matrices_of(suite_, cases_, results);
  }

  void describe_host(Json& host) const override { gpu_back_end_->describe_host(host); }

 private:
  void say(const std::string& line) const {
    if (ranks().rank() == 0) std::fputs(fmt::format("{}: {}\n", name(), line).c_str(), stderr);
  }

  void start_engine() {
    if (offset_ % sizeof(float) != 0) {
      throw BadInput("--byte-offset: {} is not a multiple of 4; round it", offset_);
    }
    auto gpus = std::make_unique<GpuBackEnd>(machine(), gpu_);
    gpu_back_end_ = gpus.get();
    std::vector<std::unique_ptr<BackEnd>> devices;
    devices.push_back(std::move(gpus));
    devices.push_back(make_nic_back_end(machine(), ranks(), nics_.settings));
    engine_.emplace(machine(), ranks(), EngineSettings{memory_.pages, memory_.variants, offset_},
                    std::move(devices));
  }

  // Of the options that change what this test measures.
  std::string options_key(const TransferList& test) const {
    const auto uses = [&](ExecutorKind kind) {
      return std::ranges::any_of(test, [&](const auto& one) { return one.executor.kind == kind; });
    };
    auto key = memory_.pages_key();
    if (offset_ != 0) key += fmt::format("/byte_offset:{}", offset_);
    if (verifies_each_ && !suite_.verifies_each_pass) key += "/verify:each";
    if (const GpuOptions usual; uses(ExecutorKind::kernel)) {
      if (gpu_.block_threads != usual.block_threads) {
        key += fmt::format("/block_threads:{}", gpu_.block_threads);
      }
      if (gpu_.unroll != usual.unroll) key += fmt::format("/unroll:{}", gpu_.unroll);
    }
    return key + (uses(ExecutorKind::nic) || uses(ExecutorKind::nearest_nic) ? nic_key_ : "");
  }

  void add_cases() {
    cases_ = cases_of(suite_, [this](const TransferList& test) { return options_key(test); });
    for (TransferCase& current : cases_) {
      headings_[current.name] = current.echo;
      add({current.name, [&] { check(current); }, [&] { return make(current); }});
    }
  }

  void warn_of_tests() const {
    std::set<std::string> said;
    for (const auto& test : suite_.tests) {
      const auto& place = test.place.empty() ? suite_.preset : test.place;
      for (const auto& warning : warnings_about(test.transfers, engine_->cluster())) {
        if (said.insert(warning).second) say(fmt::format("warning: {}: {}", place, warning));
      }
    }
  }

  void check(const TransferCase& current) const {
    const auto step = [&] { engine_->check(current.transfers()); };
    current.test->place.empty() ? step() : named(current.test->place, step);
  }

  std::unique_ptr<Workload> make(TransferCase& current) const {
    current.attempted = true;
    const auto test = current.transfers();
    PassRules rules{warmups_, verifies_each_ || suite_.verifies_each_pass,
                    current.test->least_share};
    if (rules.least_share > 0 && std::ranges::any_of(test[0].locations(), &Location::on_host)) {
      rules.links = [this, gpu = test[0].executor.index] {
        return gpu_back_end_->system().binding_links(gpu);
      };
    }
    return with_rules(engine_->make(test), rules);
  }

  Environment environment_;
  Request request_;
  bool dry_run_ = false;
  bool prints_file_ = false;
  bool verifies_each_ = false;
  std::uint64_t warmups_ = 0;
  std::size_t offset_ = 0;
  MemoryOptions memory_;
  GpuOptions gpu_;
  NicOptions nics_;
  RankOptions ranks_options_;
  std::string nic_key_;

  std::optional<Engine> engine_;
  GpuBackEnd* gpu_back_end_ = nullptr;  // the engine's
  Suite suite_;
  std::vector<TransferCase> cases_;  // in the order of the scenarios
  std::map<std::string, std::string> headings_;
};

}  // namespace
}  // namespace bytepath

int main(int argc, char** argv) {
  bytepath::TransferProgram program;
  return run_program(program, argc, argv);
}

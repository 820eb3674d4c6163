// The `bytepath` command: all of its flags are declared here, and each subcommand is one call.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <memory>
#include <sstream>

#include "core/interrupt.h"
#include "core/version.h"
#include "tools/bytepath/mbw_command.h"
#include "tools/bytepath/output.h"
#include "tools/bytepath/python_command.h"
#include "tools/bytepath/survey/survey.h"
#include "tools/bytepath/topology_command.h"
#include "tools/bytepath/watch/watch.h"

namespace bytepath {
namespace {

void add_survey(CLI::App& app, Status& status) {
  auto* command =
      app.add_subcommand("survey", "Measure every path of this machine, and explain it");
  const auto arguments = std::make_shared<SurveyArguments>();
  command->option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  command
      ->add_option("--out", arguments->out, "A new folder for the results; %h is the host's name")
      ->type_name("DIR");
  command->add_flag("--full", arguments->full, "Run every benchmark, not a subset");
  command->add_option("--runs", arguments->runs, "Run it all so many times, for compare")
      ->type_name("N");
  command->add_option("--only", arguments->only, "Some of memory,transfer,gpu,rdma,mpi")
      ->type_name("LIST");
  command->add_option("--size", arguments->size, "Give every buffer this size")->type_name("SIZE");
  command
      ->add_option("--min-time", arguments->min_time, "Time each benchmark so long (default 0.1)")
      ->type_name("SECONDS");
  command->add_option("--dram", arguments->dram, "Declare all sockets' memory: 8x3200")
      ->type_name("CHANNELSxMTS");
  command->add_flag("--dry-run", arguments->dry_run, "Show the plan and its time, and stop");
  command->callback([arguments, &status] { status = run_survey(*arguments, print); });
}

void add_topology(CLI::App& app, Status& status) {
  auto* command = app.add_subcommand("topology", "Show nodes, caches, limits, links and ceilings");
  const auto arguments = std::make_shared<TopologyArguments>();
  command->add_flag("--json", arguments->json, "Print JSON");
  command->add_option("--dram", arguments->dram, "Declare all sockets' memory: 8x3200")
      ->type_name("CHANNELSxMTS");
  command->callback([arguments, &status] { status = run_topology(*arguments); });
}

void add_mbw(CLI::App& app, Status& status) {
  auto* command = app.add_subcommand("mbw", "Copy memory, with mbw's flags and lines");
  const auto arguments = std::make_shared<MbwArguments>();
  command->option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  command->add_option("size", arguments->mebibytes, "Each of the two arrays")
      ->type_name("MiB")
      ->required();
  command->add_option("-n", arguments->runs, "Runs of each method (default 10; 0 never ends)")
      ->type_name("N");
  command->add_option("-t", arguments->methods, "0 memcpy, 1 a loop over words, 2 memcpy in blocks")
      ->type_name("METHOD")
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  command->add_option("-b", arguments->block, "The block of -t2 (default 262144)")
      ->type_name("BYTES");
  command->add_flag("-a", arguments->hide_average, "Leave out the average");
  command->add_flag("-q", arguments->quiet, "Print only the results");
  command->callback([arguments, &status] { status = run_mbw(*arguments); });
}

// Takes the words after `watch ... --` off the arguments. CLI11 would split one such as "[a,b]".
std::vector<std::string> take_watched_command(int& argc, char** argv) {
  if (argc < 2 || argv[1] != std::string_view("watch")) return {};
  char** const end = argv + argc;
  char** const mark = std::find(argv, end, std::string_view("--"));
  if (mark == end) return {};
  if (mark + 1 == end) throw BadInput("name a command after --, or leave -- out");
  argc = static_cast<int>(mark - argv);
  return {mark + 1, end};
}

void add_watch(CLI::App& app, Status& status, std::vector<std::string> watched) {
  auto* command = app.add_subcommand("watch", "Show the DRAM traffic of each channel, live");
  const auto arguments = std::make_shared<WatchArguments>();
  arguments->command = std::move(watched);
  command->footer(
      "bytepath watch [OPTIONS] -- COMMAND... watches while the command runs, then prints totals,\n"
      "mean and peak, and returns the command's status.");
  command->option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  command->add_option("--interval", arguments->interval, "0.5, 2s or 100ms (default 1s)")
      ->type_name("TIME");
  command->add_option("--count", arguments->count, "Stop after so many intervals")->type_name("N");
  const auto add_recording = [&](const char* flag, auto& path, const char* help) {
    const auto keep = [&path](const std::string& text) { path = text.empty() ? "-" : text; };
    command->add_option_function<std::string>(flag, keep, help)
        ->type_name("[FILE]")
        ->expected(0, 1);
  };
  add_recording("--csv", arguments->csv, "Record CSV, by default to standard output");
  add_recording("--json", arguments->json, "Record one JSON object a line, likewise");
  command->add_flag("--list", arguments->list, "Show the channels, and their events for perf stat");
  command->add_option("--platform", arguments->choice.platform, "A built-in one, or a JSON file")
      ->type_name("NAME|FILE");
  command->add_option("--cmn-nodes", arguments->choice.cmn_nodes, "An Arm CMN mesh's memory ports")
      ->type_name("ID[:PORT],...");
  command->add_option("--dram", arguments->dram, "Declare all sockets' memory: 8x3200")
      ->type_name("CHANNELSxMTS");
  command->callback([arguments, &status] { status = run_watch(*arguments); });
}

// CLI11 only lists these: their words go to Python untouched.
void add_python_commands(CLI::App& app, int argc, char** argv) {
  for (const auto& [name, summary, modules] : python_commands) {
    if (argc > 1 && argv[1] == std::string_view(name)) exec_python_command({argv + 1, argv + argc});
    app.add_subcommand(name, summary)->callback([] {
      throw BadInput("the subcommand must be the first word; see --help");
    });
  }
}

Status run(int argc, char** argv) {
  auto status = Status::ok;
  CLI::App app("Measures how fast this machine moves bytes, and says why", "bytepath");
  app.set_version_flag("--version", fmt::format("bytepath {}", version()));
  app.require_subcommand(0, 1);
  add_survey(app, status);
  add_topology(app, status);
  add_watch(app, status, take_watched_command(argc, argv));
  add_python_commands(app, argc, argv);
  add_mbw(app, status);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream answer;
    app.exit(request, answer);
    print(answer.str());
    return Status::ok;
  } catch (const CLI::ParseError& error) {
    throw BadInput("{}; see --help", error.what());
  }
  if (app.get_subcommands().empty()) throw BadInput("name a subcommand\n\n{}", app.help());
  return status;
}

}  // namespace
}  // namespace bytepath

int main(int argc, char** argv) {
  bytepath::exit_on_interrupt();
  try {
    return static_cast<int>(bytepath::run(argc, argv));
  } catch (const std::exception&) {
    const auto error = bytepath::current_error();
    std::fprintf(stderr, "bytepath: %s\n", error.what());
    return static_cast<int>(error.status());
  }
}

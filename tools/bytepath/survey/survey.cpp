// `bytepath survey`. It runs the benchmark programs as child processes, so that it needs none of
// their libraries and survives whatever befalls them.
#include <fmt/chrono.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "core/controls.h"
#include "core/duration.h"
#include "core/files.h"
#include "core/interrupt.h"
#include "core/size.h"
#include "cpu/variant.h"
#include "findings/listing.h"
#include "memory/placement.h"
#include "options/choices.h"
#include "soak/length.h"
#include "tools/bytepath/output.h"
#include "tools/bytepath/subcommands.h"
#include "tools/bytepath/survey/folder.h"
#include "tools/bytepath/survey/outcome.h"
#include "tools/bytepath/survey/soak.h"

namespace bytepath::survey {
namespace {

constexpr double listing_deadline = 300;
constexpr double report_deadline = 600;
constexpr std::size_t modest_gpu_bytes = 16 * MiB;  // still large enough to fill a link

// Emulators and crowded machines take many times the plan, and are not hung.
double deadline_for(double planned) { return 300 + 10 * planned; }

std::tm utc_now() { return fmt::gmtime(std::time(nullptr)); }

// Without a host, a batch job's allocation or a default host file could put a rank elsewhere.
std::vector<std::string> two_local_ranks() {
  // Machines are brought up as root, and these ranks need no more trust than the other programs.
  for (const char* consent : {"OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"}) {
    setenv(consent, "1", /*replace=*/0);
  }
  const bool is_here = access(BYTEPATH_MPIEXEC, X_OK) == 0;  // a package is built elsewhere
  return {is_here ? BYTEPATH_MPIEXEC : "mpiexec", "-host", "localhost:2", "-n", "2"};
}

std::vector<std::string> command_of(const Step& step, const std::vector<std::string>& more) {
  auto command = step.part == "mpi" ? two_local_ranks() : std::vector<std::string>{};
  command.push_back(own_path().replace_filename(step.program()));
  command.insert(command.end(), step.arguments.begin(), step.arguments.end());
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

Ending run_step(const Step& step, const std::vector<std::string>& more, double deadline,
                const std::function<void(double)>& tick = {}) {
  return run_child(command_of(step, more), deadline, tick, /*in_own_group=*/step.part == "mpi");
}

Ending list(const Step& step) { return run_step(step, {"--list-identities"}, listing_deadline); }

// With no names, as after a listing that failed, the program must not take them for all.
Step with_names(const Task& task) {
  Step step = task.step;
  if (step.runs_all && task.filtered_out == 0) return step;
  for (const auto& name : task.names) step.arguments.push_back("--only=" + name);
  if (task.names.empty()) step.arguments.emplace_back("--only=nothing");
  return step;
}

Outcome measure(const Step& step, int run, const std::string& folder, double deadline,
                const std::function<void(double)>& tick) {
  const auto stem = fmt::format("{}/{}/{}", folder, run_folder(run), step.name);
  auto ending = run_step(step, {"--benchmark_out=" + stem + ".json", "--samples=" + stem + ".csv"},
                         deadline, tick);
  replace_file(stem + ".log", ending.output);
  return outcome_of(step, run, std::move(ending), folder);
}

std::string filtered_text(const Task& task) {
  return fmt::format("the filter leaves out {} of its {} benchmarks", task.filtered_out,
                     task.filtered_out + task.names.size());
}

class Survey {
 public:
  Survey(Hardware hardware, Request request)
      : record_{std::move(hardware), std::move(request), fmt::format("{:%FT%TZ}", utc_now())} {
    soak_ = soak_task(record_.request);
    // Now, so that a filter that leaves nothing is refused before a folder is made.
    if (record_.request.filter.is_set()) find_tasks();
  }

  const Record& record() const { return record_; }

  // A folder that will not do is bad input, and so are pages that are not reserved. They should not
  // cost a survey or fail the machine.
  void check_request() const {
    const Request& request = record_.request;
    for (const Step& step : make_plan(record_.hardware, request).steps) {
      if (step.part == storage_part) {
        const auto plan = checked(step);
        if (plan)
          std::fprintf(stderr, "%s%s", request.runs > 1 ? "In each run: " : "", plan->c_str());
      } else if (!request.pages.empty() && runs_cpu_kernels(step.part)) {
        checked(step);
      }
    }
  }

  std::string dry_run() {
    find_tasks();
    std::string text;
    double total = 0;
    for (const auto& [step, names, seconds, filtered_out] : tasks_) {
      total += seconds * record_.request.runs;
      text += fmt::format("{:<18} {:>4} benchmarks {:>6.0f} s\n", step.name, names.size(), seconds);
    }
    if (soak_) {
      total += soak_->seconds;
      text += fmt::format("{:<34} {:>6.0f} s\n", soak_->step.name, soak_->seconds);
    }
    for (const auto& skip : record_.skipped) {
      text += fmt::format("{:<18} skipped: {}\n", skip.name, skip.reason);
    }
    return text + fmt::format("The plan allows {:.0f} s in all.\n", total);
  }

  // Run after run, so that a slow spell of the machine does not fall on one program's runs alone.
  void run(const std::string& folder) {
    const auto save = [&] { replace_file(folder + "/survey.json", manifest_of(record_)); };
    save();  // first, so that a host whose driver hangs in the listing leaves a survey to be judged
    find_tasks();
    say_how_long();
    for (int run = 1; run <= record_.request.runs; ++run) {
      for (auto& task : tasks_) {
        if (unavailable_.contains(task.step.name)) continue;
        auto outcome = attempt(task, run, folder);
        if (shrink(task, outcome)) outcome = attempt(task, run, folder);
        keep(std::move(outcome));
        save();
      }
    }
    if (soak_) {
      // From now on an interrupt ends only the soak, so that what it measured is kept and shown.
      interrupts_.emplace();
      keep(run_soak(*soak_, folder));
    }
    record_.complete = !DeferInterrupts::is_pending();
    save();
  }

 private:
  // What the step says it would do, if it can run.
  std::optional<std::string> checked(const Step& step) const {
    auto ending = list(step);
    if (ending.status == 0) {
      const Task task = task_of(step, identities_in(ending.output), record_.request);
      if (task.names.empty()) return std::nullopt;
      ending = run_step(with_names(task), {"--check-only"}, listing_deadline);
    }
    if (ending.status == static_cast<int>(Status::bad_input)) {
      throw BadInput("{}", complaint_of(ending, step.program()));
    }
    return ending.status == 0 ? std::optional(ending.output) : std::nullopt;
  }

  // Whether the machine simply has nothing for this step to measure.
  bool is_absent(const Step& step) const {
    return step.part == "mpi" || (step.part == "gpu" && !record_.hardware.has_gpu);
  }

  void say_how_long() const {
    double seconds = 0;
    for (const auto& task : tasks_) {
      if (task.step.part != "gpu" || record_.hardware.has_gpu) seconds += task.seconds;
    }
    seconds = seconds * record_.request.runs + (soak_ ? soak_->seconds : 0);
    std::fprintf(stderr, "%s: the survey will take %s.\n",
                 record_.hardware.machine.host_name.c_str(), rough_duration_text(seconds).c_str());
  }

  void skip(const Skip& skip) {
    if (std::ranges::count(record_.skipped, skip) == 0) record_.skipped.push_back(skip);
  }

  void find_tasks() {
    if (std::exchange(has_listed_, true)) return;
    auto plan = make_plan(record_.hardware, record_.request);
    record_.skipped = std::move(plan.skipped);
    for (const auto& step : plan.steps) consider(step);
    drop_filtered_tasks();
  }

  // A part of which the filter leaves nothing counts as one that --only left out.
  void drop_filtered_tasks() {
    const auto is_emptied = [](const Task& task) {
      return task.names.empty() && task.filtered_out > 0;
    };
    std::set<std::string> emptied;
    for (const auto& task : tasks_) {
      if (task.filtered_out > 0) skip({task.step.name, filtered_text(task), true});
      if (is_emptied(task)) emptied.insert(task.step.part);
    }
    if (std::erase_if(tasks_, is_emptied) == 0) return;
    const auto has_work = [this](const Task& task) {
      return !task.names.empty() || !is_absent(task.step);
    };
    if (std::ranges::none_of(tasks_, has_work)) {
      throw BadInput("--filter and --exclude leave none of the survey's benchmarks; {}",
                     record_.request.full ? "`bytepath memory --benchmark_list_tests` shows names"
                                          : "with --full, they choose among all benchmarks");
    }
    for (const auto& task : tasks_) emptied.erase(task.step.part);
    for (const auto& part : emptied) record_.request.parts.erase(part);
  }

  // Where listing fails for another reason, the run will fail in the same way and be reported.
  void consider(const Step& step) {
    if (!std::filesystem::exists(own_path().replace_filename(step.program()))) {
      return skip({step.name, step.program() + " was not built", is_absent(step)});
    }
    const auto listed = list(step);
    if (step.part == "mpi" && listed.status != 0) {
      return skip(
          {step.name, "two ranks cannot be started: " + complaint_of(listed, "mpiexec"), true});
    }
    if (listed.status == cannot_start) {  // the site lacks one of its libraries
      return skip({step.name, complaint_of(listed, step.program()), is_absent(step)});
    }
    auto task = task_of(step, identities_in(listed.output), record_.request);
    const bool offers_none = task.names.empty() && task.filtered_out == 0;
    if (offers_none && !step.why_absent.empty() && listed.status == 0) {
      return skip({step.name, step.why_absent, true});
    }
    tasks_.push_back(std::move(task));
  }

  Outcome attempt(const Task& task, int run, const std::string& folder) const {
    const Step step = with_names(task);
    const int runs = record_.request.runs;
    const auto title = fmt::format(
        "{}[{}/{}] {}: {} benchmarks", runs > 1 ? fmt::format("run {} of {} ", run, runs) : "",
        &task - tasks_.data() + 1, tasks_.size(), step.name, task.names.size());
    const bool live = isatty(STDERR_FILENO) != 0;
    if (!live) {
      std::fprintf(stderr, "%s: %s\n", record_.hardware.machine.host_name.c_str(), title.c_str());
    }
    const auto tick = [&](double seconds) {
      if (!live) return;
      std::fprintf(stderr, "\r\033[K%s, %.0f of about %.0f s", title.c_str(), seconds,
                   task.seconds);
    };
    auto outcome = measure(step, run, folder, deadline_for(task.seconds), tick);
    if (live) std::fputs("\r\033[K", stderr);
    return outcome;
  }

  Outcome run_soak(const Task& task, const std::string& folder) const {
    const int run = record_.request.runs;
    RowEcho rows(fmt::format("{}/{}/soak.txt", folder, run_folder(run)));
    Step step = task.step;
    step.arguments.push_back(rows.argument());
    std::fprintf(stderr, "%s: soak for %s\n", record_.hardware.machine.host_name.c_str(),
                 soak::clock_text(record_.request.soak_seconds.value_or(0)).c_str());
    // It keeps to the clock, however slow the machine is.
    auto outcome = measure(step, run, folder, task.seconds + deadline_for(60),
                           [&](double) { rows.catch_up(); });
    rows.catch_up();
    return outcome;
  }

  // The host's programs size their buffers by its limits. Those of GPU copies are fixed, so a step
  // that refuses them gets one more try with smaller ones.
  bool shrink(Task& task, const Outcome& outcome) {
    const Step& step = outcome.step;
    const bool refused = outcome.ending.status == static_cast<int>(Status::bad_input);
    if (step.part != "gpu" || !refused || outcome.has_results || outcome.run > 1 ||
        record_.request.size) {
      return false;
    }
    auto request = record_.request;
    request.size = modest_gpu_bytes;
    const auto plan = make_plan(record_.hardware, request);
    const Step& smaller = *std::ranges::find(plan.steps, step.name, &Step::name);
    task = task_of(smaller, identities_in(list(smaller).output), request);
    skip({step.name, fmt::format("its usual sizes gave way to {}: {}",
                                 format_size(modest_gpu_bytes), outcome.reason)});
    return true;
  }

  void keep(Outcome outcome) {
    const Step& step = outcome.step;
    if (outcome.state == State::skipped) {
      unavailable_.insert(step.name);
      skip({step.name, outcome.reason, is_absent(step) && outcome.gpus == 0});
    } else {
      for (const auto& benchmark : outcome.left_out) skip(benchmark);
    }
    record_.outcomes.push_back(std::move(outcome));
  }

  Record record_;
  std::vector<Task> tasks_;
  std::optional<Task> soak_;
  std::optional<WindUpOnInterrupt> interrupts_;
  std::set<std::string> unavailable_;
  bool has_listed_ = false;
};

Ending write_report(const std::string& folder) {
  const auto as_operand = folder.starts_with('-') ? "./" + folder : folder;
  return run_child({own_path(), "report", as_operand, "-o", as_operand + "/report.html"},
                   report_deadline);
}

std::string report_line(const Ending& ending, const std::string& folder) {
  if (ending.status == 0) return "Report:  " + without_controls(folder) + "/report.html\n";
  return wrapped("No report: " + complaint_of(ending, "bytepath"), 0);
}

Status status_of(const Record& record) {
  std::set<std::string> measured;
  for (const auto& outcome : record.outcomes) {
    if (outcome.state == State::failed) return Status::failed;
    if (outcome.step.gives_verdict) {
      if (!outcome.verdict.faults.empty()) return Status::failed;
      continue;
    }
    if (outcome.state == State::ok) measured.insert(outcome.step.part);
  }
  const bool lacks =
      record.request.names_parts ? measured != record.request.parts : measured.empty();
  return lacks ? Status::unavailable : Status::ok;
}

void check_kernel_options(const Request& request) {
  if (request.pages.empty() && request.variant.empty()) return;
  if (std::ranges::any_of(request.parts, runs_cpu_kernels)) return;
  throw BadInput("--pages and --variant are for memory and transfer; add one of them to --only");
}

Status run_survey(Request request) {
  if (request.storage_folder) {
    request.parts.insert(storage_part);
  } else if (request.parts.contains(storage_part)) {
    throw BadInput("--only storage needs a folder on the drive; give --dir DIR");
  }
  check_kernel_options(request);
  const auto machine = request.dram.discover();
  const auto folder = folder_name(
      request.out.empty() ? fmt::format("survey-%h-{:%Y%m%d-%H%M%S}", utc_now()) : request.out,
      machine.host_name);
  Survey survey(find_hardware(machine), request);
  survey.check_request();
  if (request.dry_run) {
    print(survey.dry_run());
    return Status::ok;
  }
  machine.require_this_system();
  claim_folder(folder, request.runs);
  survey.run(folder);
  const auto& record = survey.record();
  const bool has_results = std::ranges::any_of(record.outcomes, &Outcome::has_results);
  const auto report = has_results ? write_report(folder) : Ending();
  print(fmt::format("{}\nResults: {}\n{}", screen_of(record, output_takes_color()),
                    without_controls(folder), has_results ? report_line(report, folder) : ""));
  // A host may lack Python, but a page that could not be written is lost work.
  const bool lost_report = report.status == static_cast<int>(Status::bad_input);
  const Status status = status_of(record);
  return status == Status::ok && lost_report ? Status::failed : status;
}

std::set<std::string> parse_parts(std::string_view text) {
  auto known = all_parts;
  known.emplace_back(storage_part);
  return parse_choices(text, known);
}

double parse_min_time(std::string_view text) {
  constexpr double longest = 3600;
  const double seconds = to_number<double>(text).value_or(-1);
  if (seconds >= 0 && seconds <= longest) return seconds;
  throw BadInput("'{}' is not a time; give seconds from 0 to {}, as in 0.5", text, longest);
}

// They are checked here, so that a typing error does not cost a survey.
void add_kernel_options(Options& options, Request& request) {
  std::vector<std::pair<std::string, std::string>> kinds;
  for (const auto kind : {Pages::small, Pages::transparent, Pages::huge_2MiB, Pages::huge_1GiB}) {
    kinds.emplace_back(name_of(kind), name_of(kind));
  }
  options.choice("--pages", "Pages of memory's and transfer's buffers (thp)", request.pages, kinds);
  options.value("--variant", "LIST", "Pin the tuned kernels to what a label showed: nt-s4-p0",
                [&request](auto text) {
                  [[maybe_unused]] const PinnedVariants checked(text);
                  request.variant = text;
                });
}

}  // namespace
}  // namespace bytepath::survey

bytepath::Options::Action bytepath::survey_command(Options& options) {
  const auto request = std::make_shared<survey::Request>();
  options.value("--out", "DIR", "A new folder for the results; %h is the host's name",
                [request](auto text) { request->out = text; });
  options.flag("--full", "Run every benchmark, not a subset", request->full);
  options.integer("--runs", "Run it all so many times, for compare", request->runs, 1, 1000);
  options.value("--only", "LIST", "Some of " + join(survey::all_parts, ",") + ",storage",
                [request](auto text) {
                  request->parts = survey::parse_parts(text);
                  request->names_parts = true;
                });
  options.value("--dir", "DIR", "Measure storage too, with files in this folder that have no name",
                [request](auto text) { request->storage_folder = text; });
  options.value("--soak", "TIME", "Then keep the main paths loaded together: 10m",
                [request](auto text) { request->soak_seconds = soak::parse_length(text); });
  request->filter.add_to(options);
  options.size("--size", "Give every buffer this size", request->size);
  options.value("--min-time", "SECONDS", "Time each benchmark so long (default 0.1)",
                [request](auto text) { request->min_seconds = survey::parse_min_time(text); });
  survey::add_kernel_options(options, *request);
  request->dram.add_to(options);
  add_tag_option(options, request->tags);
  options.repeatable("--accept", "ID", accept_help,
                     [request](auto text) { add_accepted(request->accepted, text); });
  options.flag("--dry-run", "Show the plan and its time, and stop", request->dry_run);
  return [request] { return survey::run_survey(*request); };
}

#include "tools/bytepath/survey/survey.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <filesystem>

#include "core/files.h"
#include "core/numbers.h"
#include "core/result.h"
#include "core/size.h"
#include "core/text.h"
#include "findings/listing.h"
#include "tools/bytepath/survey/folder.h"
#include "tools/bytepath/survey/manifest.h"
#include "tools/bytepath/survey/screen.h"

namespace bytepath::survey {
namespace {

constexpr double longest_min_seconds = 3600;
constexpr double listing_deadline = 300;
constexpr double report_deadline = 600;

// Emulators and crowded machines take many times the plan, and are not hung.
double deadline_for(double planned) { return 300 + 10 * planned; }

Request request_of(const SurveyArguments& arguments) {
  Request request{.full = arguments.full, .dram = arguments.dram};
  request.runs =
      named("--runs", [&] { return static_cast<int>(parse_integer(arguments.runs, 1, 1000)); });
  if (arguments.size) request.size = named("--size", [&] { return parse_size(*arguments.size); });
  if (arguments.min_time) {
    request.min_seconds = to_number<double>(*arguments.min_time).value_or(-1);
    if (!(request.min_seconds >= 0 && request.min_seconds <= longest_min_seconds)) {
      throw BadInput("--min-time: '{}' is not a time; give seconds from 0 to {}, as in 0.5",
                     *arguments.min_time, longest_min_seconds);
    }
  }
  const auto parts = to_lower(arguments.only.value_or(join(all_parts, ",")));
  for (const auto part : split(parts, ',')) {
    if (std::ranges::count(all_parts, trim(part)) == 0) {
      throw BadInput("--only: '{}' is none of {}", part, join(all_parts, ", "));
    }
    request.parts.emplace(trim(part));
  }
  return request;
}

std::string time_text(const char* format) {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), format, gmtime_r(&now, &utc));
  return text.data();
}

std::filesystem::path own_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::vector<std::string> command_of(const Step& step, const std::vector<std::string>& more) {
  std::vector<std::string> command;
  if (step.part == "mpi") command = {BYTEPATH_MPIEXEC, "-n", "2"};
  command.push_back(own_path().replace_filename(step.program()));
  command.insert(command.end(), step.arguments.begin(), step.arguments.end());
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

// A step whose program is there and has something to run.
struct Errand {
  Step step;
  std::size_t benchmarks = 0;
  double seconds = 0;
};

class Survey {
 public:
  Survey(Hardware hardware, Request request)
      : record_{std::move(hardware), std::move(request), time_text("%FT%TZ")} {
    auto plan = make_plan(record_.hardware, record_.request);
    record_.skipped = std::move(plan.skipped);
    for (auto& step : plan.steps) consider(std::move(step));
  }

  const Record& record() const { return record_; }

  std::string plan_text() const {
    std::string text;
    for (const auto& [step, benchmarks, seconds] : errands_) {
      text += fmt::format("{:<18} {:>4} benchmarks {:>6.0f} s\n", step.name, benchmarks, seconds);
    }
    for (const auto& skip : record_.skipped) {
      text += fmt::format("{:<18} skipped: {}\n", skip.name, skip.reason);
    }
    double total = 0;
    for (const auto& errand : errands_) total += errand.seconds * record_.request.runs;
    return text + fmt::format("The plan allows {:.0f} s in all.\n", total);
  }

  // Run after run, so that a slow spell of the machine does not fall on one program's runs alone.
  void run(const std::string& folder) {
    const auto save = [&] { replace_file(folder + "/survey.json", manifest_of(record_)); };
    save();
    for (int run = 1; run <= record_.request.runs; ++run) {
      for (const auto& errand : errands_) {
        if (unavailable_.contains(errand.step.name)) continue;
        run_errand(errand, run, folder);
        save();
      }
    }
    record_.complete = true;
    save();
  }

 private:
  // Whether the machine simply has nothing for this step to measure.
  bool is_absent(const Step& step) const {
    return step.part == "mpi" || (step.part == "gpu" && !record_.hardware.has_gpu);
  }

  void skip(const Skip& skip) {
    if (std::ranges::count(record_.skipped, skip) == 0) record_.skipped.push_back(skip);
  }

  // Where listing fails, the run itself will fail in the same way and be reported.
  void consider(Step step) {
    if (!std::filesystem::exists(own_path().replace_filename(step.program()))) {
      return skip({step.name, step.program() + " was not built", is_absent(step)});
    }
    const auto listed = run_child(command_of(step, {"--benchmark_list_tests"}), listing_deadline);
    std::vector<std::string> names;
    for (const auto word : words(listed.output)) {
      if (word.ends_with(name_suffix)) names.emplace_back(word);
    }
    if (step.name == "gpu-peer" && listed.status == static_cast<int>(Status::bad_input)) {
      return skip({step.name, "there is only one GPU", true});
    }
    if (step.part == "mpi" && listed.status != 0) {
      return skip(
          {step.name, "two ranks cannot be started: " + complaint_of(listed, "mpiexec"), true});
    }
    const double seconds = planned_seconds(step, names, record_.request);
    errands_.push_back({std::move(step), names.size(), seconds});
  }

  void run_errand(const Errand& errand, int run, const std::string& folder) {
    const Step& step = errand.step;
    const auto stem = fmt::format("{}/{}/{}", folder, run_folder(run), step.name);
    const int runs = record_.request.runs;
    const auto title = fmt::format(
        "{}[{}/{}] {}: {} benchmarks", runs > 1 ? fmt::format("run {} of {} ", run, runs) : "",
        &errand - errands_.data() + 1, errands_.size(), step.name, errand.benchmarks);
    const bool live = isatty(STDERR_FILENO) != 0;
    if (!live)
      std::fprintf(stderr, "%s: %s\n", record_.hardware.machine.host_name.c_str(), title.c_str());
    const auto tick = [&](double seconds) {
      if (!live) return;
      std::fprintf(stderr, "\r\033[K%s, %.0f of about %.0f s", title.c_str(), seconds,
                   errand.seconds);
    };
    auto ending = run_child(
        command_of(step, {"--benchmark_out=" + stem + ".json", "--samples=" + stem + ".csv"}),
        deadline_for(errand.seconds), tick);
    if (live) std::fputs("\r\033[K", stderr);
    replace_file(stem + ".log", ending.output);

    const auto& outcome =
        record_.outcomes.emplace_back(outcome_of(step, run, std::move(ending), folder));
    if (outcome.verdict == Verdict::skipped) {
      unavailable_.insert(step.name);
      skip({step.name, outcome.reason, is_absent(step) && outcome.gpus == 0});
    } else {
      for (const auto& benchmark : outcome.left_out) skip(benchmark);
    }
  }

  Record record_;
  std::vector<Errand> errands_;
  std::set<std::string> unavailable_;
};

std::string report_line(const std::string& folder) {
  const auto path = folder + "/report.html";
  const auto as_operand = folder.starts_with('-') ? "./" + folder : folder;
  const auto ending = run_child(
      {own_path(), "report", as_operand, "-o", as_operand + "/report.html"}, report_deadline);
  if (ending.status == 0) return "Report:  " + path + "\n";
  return wrapped("No report: " + complaint_of(ending, "bytepath"), 0);
}

Status status_of(const Record& record, bool parts_were_named) {
  std::set<std::string> measured;
  for (const auto& outcome : record.outcomes) {
    if (outcome.verdict == Verdict::failed) return Status::failed;
    if (outcome.verdict == Verdict::ok) measured.insert(outcome.step.part);
  }
  const bool lacks = parts_were_named ? measured != record.request.parts : measured.empty();
  return lacks ? Status::unavailable : Status::ok;
}

}  // namespace
}  // namespace bytepath::survey

namespace bytepath {

Status run_survey(const SurveyArguments& arguments,
                  const std::function<void(const std::string&)>& print) {
  using namespace survey;
  const auto request = request_of(arguments);
  auto hardware = find_hardware();
  if (request.dram) {
    hardware.machine.dram = named("--dram", [&] { return declared_dram(*request.dram); });
  }
  const auto folder =
      folder_name(arguments.out.empty() ? time_text("survey-%%h-%Y%m%d-%H%M%S") : arguments.out,
                  hardware.machine.host_name);
  if (arguments.dry_run) {
    print(Survey(std::move(hardware), request).plan_text());
    return Status::ok;
  }
  if (!hardware.machine.is_this_system) {
    throw BadInput(
        "the topology is a loaded one; unset HWLOC_XMLFILE and HWLOC_SYNTHETIC, or add --dry-run");
  }
  claim_folder(folder, request.runs);
  Survey survey(std::move(hardware), request);
  survey.run(folder);
  const auto& record = survey.record();
  const bool has_results = std::ranges::any_of(record.outcomes, &Outcome::has_results);
  const auto report = has_results ? report_line(folder) : "";
  print(
      fmt::format("{}\nResults: {}\n{}", screen_of(record, output_takes_color()), folder, report));
  return status_of(record, arguments.only.has_value());
}

}  // namespace bytepath

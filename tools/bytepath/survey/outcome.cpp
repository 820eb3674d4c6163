#include "tools/bytepath/survey/outcome.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "tools/bytepath/survey/folder.h"
#include "topology/machine_json.h"

namespace bytepath::survey {
namespace {

Severity severity_of(const std::string& name) {
  return name == "error" ? Severity::error : name == "note" ? Severity::note : Severity::warning;
}

void read_results(const Json& file, Outcome& outcome) {
  for (const auto& row : file.at("benchmarks")) {
    const std::string name = row.at("name");
    if (row.value("error_occurred", false)) {
      // With this status, every error was that something is missing.
      if (outcome.ending.status != static_cast<int>(Status::unavailable)) continue;
      outcome.left_out.push_back({name, row.at("error_message")});
      continue;
    }
    const bool is_latency = row.contains("latency_ns");
    Reading reading{name, row.at(is_latency ? "latency_ns" : "GBps"), is_latency};
    if (row.contains("ceiling_GBps")) {
      reading.ceiling_share = reading.value / row.at("ceiling_GBps").get<double>();
    }
    reading.label = row.value("label", "");
    outcome.readings.push_back(std::move(reading));
  }
  const auto& ours = file.at("bytepath");
  for (const auto& finding : ours.at("findings")) {
    outcome.findings.push_back({finding.at("id"), severity_of(finding.at("severity")),
                                finding.at("benchmark"), finding.at("evidence"),
                                finding.at("remedy")});
  }
  // A program that exits with 0 has left out only what the machine does not have.
  for (const auto& skip : ours.at("skipped")) {
    outcome.left_out.push_back({skip.at("name"), skip.at("reason"), outcome.ending.status == 0});
  }
  outcome.gpus = ours.at("hosts").at(0).value("gpus", Json()).size();
  outcome.has_results = true;
}

}  // namespace

std::string Outcome::stem() const { return run_folder(run) + "/" + step.name; }

std::string complaint_of(const Ending& ending, const std::string& program) {
  if (!ending.fate.empty()) return program + " " + ending.fate;
  std::vector<std::string> own;
  std::string first;
  for (const auto line : split(ending.output, '\n')) {
    if (line.starts_with(program + ": ")) own.emplace_back(line.substr(program.size() + 2));
    if (first.empty() && line.find_first_not_of("- ") != std::string_view::npos) first = trim(line);
  }
  if (own.size() > 1) return fmt::format("{} (and {} more)", own.front(), own.size() - 1);
  if (!own.empty()) return own.front();
  return fmt::format("{} exited with {}{}{}", program, ending.status, first.empty() ? "" : ": ",
                     first);
}

Outcome outcome_of(const Step& step, int run, Ending ending, const std::string& folder) {
  Outcome outcome{step, run, std::move(ending)};
  const auto status = static_cast<Status>(outcome.ending.status);
  std::string trouble = step.program() + " wrote no results";
  if (const auto text = read_file(fmt::format("{}/{}.json", folder, outcome.stem()))) {
    try {
      read_results(Json::parse(*text), outcome);
    } catch (const Json::exception& error) {
      trouble = fmt::format("cannot read {}.json: {}", outcome.stem(), error.what());
    }
  }
  if (status == Status::unavailable) {
    outcome.verdict = outcome.readings.empty() ? Verdict::skipped : Verdict::ok;
  } else if (status != Status::ok || !outcome.has_results) {
    outcome.verdict = Verdict::failed;
  }
  if (outcome.verdict != Verdict::ok) {
    outcome.reason = status == Status::ok ? trouble : complaint_of(outcome.ending, step.program());
  }
  return outcome;
}

std::vector<Finding> Record::findings() const {
  std::vector<Finding> all;
  for (const auto& outcome : outcomes) {
    all.insert(all.end(), outcome.findings.begin(), outcome.findings.end());
  }
  sort_findings(all);
  std::vector<Finding> distinct;
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& finding : all) {
    const auto& about = finding.benchmark.empty() ? finding.evidence : finding.benchmark;
    if (seen.emplace(finding.id, about).second) distinct.push_back(finding);
  }
  return distinct;
}

std::size_t Record::gpus() const {
  std::size_t most = 0;
  for (const auto& outcome : outcomes) most = std::max(most, outcome.gpus);
  return most;
}

}  // namespace bytepath::survey

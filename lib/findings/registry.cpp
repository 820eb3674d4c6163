#include "findings/registry.h"

#include <algorithm>

#include "findings/rules.h"

namespace bytepath {
namespace {

Finding stamped(Finding finding, const FindingKind& kind) {
  finding.id = kind.id;
  finding.severity = static_cast<Severity>(static_cast<int>(kind.severity) - finding.is_mild);
  return finding;
}

auto entry_of(std::string_view id) {
  return std::ranges::find(finding_kinds(), id, &FindingKind::id);
}

bool has_basis(const Finding& finding, FindingKind::Basis basis) {
  const auto* kind = finding_kind(finding.id);
  return kind != nullptr && kind->basis == basis;
}

}  // namespace

const std::vector<FindingKind>& finding_kinds() {
  using enum Severity;
  using enum FindingKind::Basis;
  static const std::vector<FindingKind> kinds{
      {"impossible", error, false, {impossible}},
      {"wrong-data", error, true, {}, {wrong_data}},
      {"link-degraded", warning, true, {}, {link_degraded}},
      {"narrow-slot", warning, true, {}, {narrow_slot}},
      {"slow-slot", warning, true, {}, {slow_slot}},
      {"link-errors", warning, true, {}, {link_errors, fabric_errors, port_errors}},
      {"ecc-errors", warning, true, {}, {ecc_errors, memory_errors_in_soak}},
      {"links-down", warning, true, {}, {links_down, absent_ports}},
      {"no-peer-access", warning, true, {}, {no_peer_access}},
      {"throttled", warning, true, {}, {throttled}},
      {"lasting-drop", warning, true, {}, {lasting_drops}},
      {"memlock", warning, false, {}, {memlock}},
      {"below-ceiling",
       warning,
       true,
       {},
       {below_ceiling, under_own_limit, slow_throughout},
       figure},
      {"outlier", warning, true, {slow_parts}, {slow_hosts_and_pairs, gpu_outliers}, figure},
      {"thin-uplink", warning, true, {}, {thin_uplink}, figure},
      {"channel-imbalance", warning, true, {channel_imbalance}},
      {"partial-allocation", warning, false, {}, {partial_allocation}},
      {"fits-in-cache", warning, false, {fits_in_cache}, {cached_messages}},
      {"memory-side-cache", note, false, {fits_in_side_cache}},
      {"empty-channels", note, false, {}, {empty_channels}},
      {"shared-channels", note, false, {}, {shared_channels}},
      {"uneven-sockets", note, false, {}, {uneven_sockets}},
      {"under-rated-speed", note, false, {}, {under_rated_speed}},
      {"shared-link", note, false, {}, {shared_link}},
      {"remote-numa", note, false, {}, {remote_numa}},
      {"cufile-fallback", note, false, {cufile_fallback}},
      {"pageable-gap", note, false, {}, {pageable_gap}},
      {"allocation-cost", note, false, {registration_cost}, {allocation_cost}},
      {"cold-start",
       note,
       false,
       {slow_first_transfer, slow_first_message},
       {unregistered_buffers, unknown_message_buffers}},
      {"shared-cpus", warning, false, {ranks_take_turns}, {}, noise},
      {"short-samples", warning, false, {short_samples}, {}, noise},
      {"bimodal", warning, false, {bimodal}},
      {"noisy", warning, false, {disturbed, scattered}, {}, noise},
      {"unfinished", error, true, {}, {}, no_figure},
      {"failed", error, true, {}, {}, no_figure},
      {"skipped", error, true, {}, {}, no_figure}};
  return kinds;
}

const FindingKind* finding_kind(std::string_view id) {
  const auto entry = entry_of(id);
  return entry == finding_kinds().end() ? nullptr : &*entry;
}

Findings judge(const Result& result) {
  Findings findings;
  for (const auto& kind : finding_kinds()) {
    for (const auto rule : kind.on_repetition) {
      auto finding = rule(result);
      if (!finding) continue;
      finding->benchmark = result.name;
      findings.push_back(stamped(std::move(*finding), kind));
      break;
    }
  }
  return findings;
}

Findings judge_run(const RunView& run) {
  Findings findings;
  for (const auto& kind : finding_kinds()) {
    for (const auto rule : kind.on_run) {
      for (auto& finding : rule(run)) findings.push_back(stamped(std::move(finding), kind));
    }
  }
  return findings;
}

bool is_worse(const Finding& one, const Finding& other) {
  if (one.severity != other.severity) return one.severity > other.severity;
  return entry_of(one.id) < entry_of(other.id);
}

void sort_findings(Findings& findings) { std::ranges::stable_sort(findings, is_worse); }

std::set<std::string> noisy_benchmarks(const Findings& findings) {
  std::set<std::string> names;
  for (const Finding& finding : findings) {
    if (has_basis(finding, FindingKind::Basis::noise)) names.insert(finding.benchmark);
  }
  // A hot GPU is as slow as it looks, and another run on an idle machine would not help.
  for (const Finding& finding : findings) {
    if (finding.id != "throttled") continue;
    for (const auto& name : finding.also_concerns) names.erase(name);
  }
  return names;
}

void mark_doubts(Findings& findings) {
  const auto noisy = noisy_benchmarks(findings);
  for (Finding& finding : findings) {
    finding.is_in_doubt =
        has_basis(finding, FindingKind::Basis::figure) && !finding.is_beyond_noise &&
        std::ranges::all_of(finding.benchmarks(), [&](auto& name) { return noisy.contains(name); });
  }
}

bool fails_machine(const Finding& finding) {
  const auto* kind = finding_kind(finding.id);
  return kind != nullptr && kind->blames_machine && finding.severity != Severity::note &&
         !finding.is_in_doubt;
}

}  // namespace bytepath

#include "findings/rules.h"

#include <algorithm>

#include "findings/figure_rules.h"
#include "findings/network_rules.h"
#include "findings/run_view.h"
#include "findings/sample_rules.h"

namespace bytepath {

std::vector<Finding> judge(const Result& result, const std::vector<Result>& earlier) {
  std::vector<Finding> findings;
  const auto keep = [&](std::optional<Finding> finding) {
    if (!finding || std::ranges::count(findings, finding->id, &Finding::id) > 0) return;
    finding->benchmark = result.name;
    findings.push_back(std::move(*finding));
  };
  for (const auto rule : {impossible, fits_in_cache, channel_imbalance, unsteady,
                          slow_first_transfer, slow_first_message, registration_cost, slow_parts}) {
    keep(rule(result));
  }
  keep(slow_fresh_buffers(result, earlier));
  return findings;
}

std::vector<Finding> judge_run(const std::vector<Result>& results, std::vector<HostState> hosts) {
  const RunView run(results, std::move(hosts));
  Findings all;
  for (const auto rule : {link_degraded, link_errors, memlock, partial_allocation, below_ceiling,
                          buffer_costs, remote_numa, shared_link, gpu_outliers}) {
    for (auto& finding : rule(run)) all.push_back(std::move(finding));
  }
  return all;
}

}  // namespace bytepath

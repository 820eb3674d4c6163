// A finished run, as the rules that look beyond one repetition see it.
#pragma once

#include <map>
#include <vector>

#include "core/result.h"
#include "findings/finding.h"
#include "findings/host_state.h"
#include "findings/name.h"

namespace bytepath {

// One bandwidth benchmark, over all of its repetitions.
struct Figure {
  const Result* last = nullptr;
  double rate = 0;       // of the median sample, so that a stall makes no finding
  double best_rate = 0;  // of the fastest

  const std::string& benchmark() const { return last->name; }
  bool is_telling() const;
};

struct RunView {
  // `hosts` has one entry for each rank; the results must outlive the view.
  RunView(const std::vector<Result>& results, std::vector<HostState> hosts);

  const Figure* find(const Name& name) const;

  std::map<Name, Figure> figures;
  std::vector<HostState> hosts;
};

using Findings = std::vector<Finding>;

// host_rules.cpp
Findings link_degraded(const RunView& run);
Findings link_errors(const RunView& run);
Findings memlock(const RunView& run);
Findings partial_allocation(const RunView& run);

// path_rules.cpp
Findings below_ceiling(const RunView& run);
Findings buffer_costs(const RunView& run);
Findings remote_numa(const RunView& run);

// gpu_rules.cpp
Findings shared_link(const RunView& run);
Findings gpu_outliers(const RunView& run);

}  // namespace bytepath

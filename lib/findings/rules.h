// Rules are pure functions from results to findings.
#pragma once

#include <vector>

#include "core/result.h"
#include "findings/finding.h"
#include "findings/host_state.h"

namespace bytepath {

// On one repetition, as soon as it is measured. `earlier` are the results of the same run so far.
std::vector<Finding> judge(const Result& result, const std::vector<Result>& earlier = {});

// On all verified repetitions of a run, and on the host of each rank.
std::vector<Finding> judge_run(const std::vector<Result>& results, std::vector<HostState> hosts);

}  // namespace bytepath

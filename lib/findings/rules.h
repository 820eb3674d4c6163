// Rules are pure functions from results to findings.
#pragma once

#include <vector>

#include "core/result.h"
#include "findings/finding.h"

namespace bytepath {

// `earlier` are the results of the same run so far.
std::vector<Finding> judge(const Result& result, const std::vector<Result>& earlier = {});

}  // namespace bytepath

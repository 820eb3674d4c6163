// Rules are pure functions from results to findings.
#pragma once

#include <vector>

#include "core/result.h"
#include "findings/finding.h"

namespace bytepath {

std::vector<Finding> judge(const Result& result);

}  // namespace bytepath

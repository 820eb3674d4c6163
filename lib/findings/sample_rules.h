// Rules on the samples of one repetition.
#pragma once

#include <optional>

#include "core/result.h"
#include "findings/finding.h"

namespace bytepath {

// `noisy` or `bimodal`, whichever explains more.
std::optional<Finding> unsteady(const Result& result);

std::optional<Finding> slow_first_transfer(const Result& result);

}  // namespace bytepath

// Rules on whether the figure of one repetition can be the path's.
#pragma once

#include <optional>

#include "core/result.h"
#include "findings/finding.h"

namespace bytepath {

std::optional<Finding> impossible(const Result& result);
std::optional<Finding> fits_in_cache(const Result& result);
std::optional<Finding> channel_imbalance(const Result& result);

}  // namespace bytepath

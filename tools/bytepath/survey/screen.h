#pragma once

#include <string>

#include "tools/bytepath/survey/outcome.h"

namespace bytepath::survey {

// Each path with its figure and its share of its ceiling; what was skipped or failed; the findings.
std::string screen_of(const Record& record, bool color);

}  // namespace bytepath::survey

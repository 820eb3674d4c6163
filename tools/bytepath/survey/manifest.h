#pragma once

#include <string>

#include "tools/bytepath/survey/outcome.h"

namespace bytepath::survey {

// The text of survey.json. docs/survey.md describes it; later versions must still read it.
std::string manifest_of(const Record& record);

}  // namespace bytepath::survey

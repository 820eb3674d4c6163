#pragma once

#include <string>
#include <vector>

#include "core/result.h"
#include "transfer/presets/cases.h"

namespace bytepath {

// Each of the suite's matrices, at each size that ran. A cell is the mean of its repetitions.
std::string matrices_of(const Suite& suite, const std::vector<TransferCase>& cases,
                        const std::vector<Result>& results);

}  // namespace bytepath

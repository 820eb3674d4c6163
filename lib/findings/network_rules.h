// Rules for MPI and RDMA results.
#pragma once

#include <optional>
#include <vector>

#include "core/result.h"
#include "findings/finding.h"

namespace bytepath {

// One message from a new buffer, against one from a buffer that has been used.
std::optional<Finding> slow_first_message(const Result& result);

// Fresh buffers against the warm and rotating ones of earlier results, which tell the causes apart.
std::optional<Finding> slow_fresh_buffers(const Result& result, const std::vector<Result>& earlier);

std::optional<Finding> registration_cost(const Result& result);

// Among pairs or rails that should be alike, those well below the others.
std::optional<Finding> slow_parts(const Result& result);

}  // namespace bytepath

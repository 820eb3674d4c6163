#pragma once

#include <optional>

namespace bytepath {

// How many processes mpirun or srun started with this one, by the variables that they set. 0 if
// a launcher is there and does not say; nothing if there is none.
std::optional<int> launched_ranks();

}  // namespace bytepath

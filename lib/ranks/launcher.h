#pragma once

#include <optional>
#include <string_view>

namespace bytepath {

// How many processes mpirun or srun started with this one, by the variables that they set. 0 if
// a launcher is there and does not say; nothing if there is none.
std::optional<int> launched_ranks();

// Whether launched_ranks reads it.
bool is_launcher_variable(std::string_view name);

}  // namespace bytepath

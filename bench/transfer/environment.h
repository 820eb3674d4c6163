// TransferBench's environment variables. They are read here and nowhere else, and become flags.
#pragma once

#include <string>
#include <vector>

namespace bytepath {

struct FlagFromVariable {
  std::string variable;
  std::string flag;  // without the dashes
  std::string value;
};

struct Environment {
  std::vector<FlagFromVariable> flags;
  std::vector<std::string> warnings;
};

// Passes over a variable whose flag is among the arguments. Throws BadInput.
Environment read_environment(const std::vector<std::string>& arguments);

// Each variable that is honoured, with its flag.
std::string list_variables();

}  // namespace bytepath

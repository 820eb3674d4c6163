#include "tools/bytepath/python_command.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "core/error.h"

namespace bytepath {
namespace {

// The build tree has the layout of an installation, and either may be moved.
std::string entry_script() {
  const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const auto script = (programs / "../share/bytepath/python/main.py").lexically_normal();
  if (access(script.c_str(), R_OK) != 0) {
    throw Unavailable("{}: {}; copy share/ along with bin/, or use `cmake --install`",
                      script.string(), system_message(errno));
  }
  return script;
}

// Programs are often built on one machine and run on another.
std::string interpreter() {
  const char* chosen = std::getenv("BYTEPATH_PYTHON");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  return access(BYTEPATH_PYTHON, X_OK) == 0 ? BYTEPATH_PYTHON : "python3";
}

}  // namespace

void exec_python_command(const std::vector<std::string>& words) {
  std::vector<std::string> command{interpreter(), "-B", entry_script()};
  command.insert(command.end(), words.begin(), words.end());
  std::vector<char*> pointers;
  pointers.reserve(command.size() + 1);
  for (auto& word : command) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execvp(pointers.front(), pointers.data());
  throw Unavailable(
      "{} needs Python, but {} cannot be run ({}); run `apt install python3-scipy "
      "python3-matplotlib python3-jinja2`, or set BYTEPATH_PYTHON to a Python that has these",
      words.front(), command.front(), system_message(errno));
}

}  // namespace bytepath

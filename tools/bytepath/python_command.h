// report, compare and check are written in Python, which also declares their flags.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace bytepath {

struct PythonCommand {
  const char* name;
  const char* summary;
  const char* modules;  // that it needs beside Python's own
};

inline constexpr std::array python_commands{
    PythonCommand{"report", "Write results as one self-contained page", "scipy matplotlib jinja2"},
    PythonCommand{"compare", "Fail if a benchmark became slower, failed or went missing", "scipy"},
    PythonCommand{"check", "Name the bad hosts of a rack, from their surveys", ""}};

// Replaces this process. The words begin with the subcommand. Throws Unavailable.
[[noreturn]] void exec_python_command(const std::vector<std::string>& words);

}  // namespace bytepath

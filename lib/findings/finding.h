#pragma once

#include <string>

namespace bytepath {

enum class Severity { note, warning, error };  // an error leaves its benchmark without a figure

// Why a figure is what it is.
struct Finding {
  std::string id;  // stable: "fits-in-cache"
  Severity severity = Severity::warning;
  std::string benchmark;
  std::string evidence;  // in numbers
  std::string remedy;
};

inline const char* name_of(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

}  // namespace bytepath

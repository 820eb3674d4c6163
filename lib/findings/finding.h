#pragma once

#include <string>
#include <vector>

#include "topology/machine_json.h"

namespace bytepath {

enum class Severity { note, warning, error };  // an error leaves its benchmark without a figure

// Why a figure is what it is. docs/findings.md has a section for each id.
struct Finding {
  std::string id;  // stable: "fits-in-cache"
  Severity severity = Severity::warning;
  std::string benchmark;  // empty if it concerns the whole run
  std::string evidence;   // in numbers
  std::string remedy;
  std::vector<std::string> also_concerns;  // further benchmarks that get it in their label
};

inline const char* name_of(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

void to_json(Json& json, const Finding& finding);

// Worst first; of one severity, causes before their symptoms.
void sort_findings(std::vector<Finding>& findings);

}  // namespace bytepath

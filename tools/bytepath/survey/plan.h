// What a survey runs on a given machine, as plain data.
#pragma once

#include <string>
#include <vector>

#include "tools/bytepath/survey/hardware.h"
#include "tools/bytepath/survey/request.h"

namespace bytepath::survey {

// Some benchmarks of a step, and their line on the screen.
struct Path {
  std::string title;     // empty if they are only for the report and the findings
  std::string family;    // a regular expression for the name up to its size
  std::string size;      // and one for the size
  double seconds = 0.5;  // allowed for each, with its buffers and their verification

  std::string pattern() const { return "^" + family + "/size:(" + size + ")/"; }
};

// One child process.
struct Step {
  std::string name;
  std::string part;
  std::vector<std::string> arguments;
  std::vector<Path> paths;
  double start_seconds = 0.2;

  std::string program() const { return "bytepath-" + part; }
};

struct Skip {
  std::string name;  // of a step or a benchmark
  std::string reason;
  bool absent = false;  // the machine has no such path, which is no fault

  bool operator==(const Skip&) const = default;
};

struct Plan {
  std::vector<Step> steps;
  std::vector<Skip> skipped;
};

Plan make_plan(const Hardware& hardware, const Request& request);

// The names that a regular expression matches.
std::vector<std::string> matching(const std::string& pattern, std::vector<std::string> names);

// The time that a step is allowed for these benchmarks.
double planned_seconds(const Step& step, const std::vector<std::string>& names,
                       const Request& request);

}  // namespace bytepath::survey

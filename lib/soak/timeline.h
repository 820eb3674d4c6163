// What a soak measured: the rate of each load in each interval. Its size has a limit, however long
// the soak lasts.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/component.h"
#include "core/json.h"

namespace bytepath::soak {

inline constexpr const char* operation = "soak";  // of its identity

// Those of a survey that a soak can load.
inline const std::vector<std::string> all_parts{"memory", "gpu", "rdma"};

// One transfer of the soak.
struct Track {
  std::string column;  // its kind: "to GPU"
  std::string title;   // "host to GPU 3"
  Components devices;  // those that it measures
  Components shares;   // others that it needs: the memory behind a GPU's link
  bool by_cpu = false;
  std::vector<double> rates;  // bytes a second, in each interval
};

struct Interval {
  double start = 0;  // seconds since the soak began
  double end = 0;
  double lost_cpu = 0;  // the share of its CPU time that the process did not get
};

struct ErrorCounter {
  Component part;
  std::string name;  // "corrected"
  std::int64_t count = 0;
};

struct Timeline {
  double planned_seconds = 0;
  bool is_complete = false;
  std::vector<Track> tracks;
  std::vector<Interval> intervals;
  std::vector<ErrorCounter> memory_error_growth;
};

void to_json(Json& json, const Timeline& timeline);

}  // namespace bytepath::soak

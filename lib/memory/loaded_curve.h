// Latency against bandwidth, from idle to saturation: one thread chases pointers while the others
// load the memory, with a delay between their accesses.
//
// Each run measures every point of the curve in turn, so a drift of the machine shifts all alike.
// The timed passes are those with no delay, which makes the figure the mix's peak rate. The points
// are the parts of the result.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "memory/latency_workload.h"
#include "memory/loader.h"

namespace bytepath {

struct CurveSpec {
  LatencySpec chase;  // the loaders' array has its size and placement
  std::vector<int> load_cpus;
  Mix mix;
  // From one line that a loader reads to the next, longest first. With none, they are chosen to
  // give fixed shares of the peak.
  std::vector<double> delays_ns;
  Burst burst = touch_lines;

  std::size_t points() const;  // with the idle one and the peak, which alone is timed
};

struct CurvePoint {
  double bytes_per_second = 0;
  double latency_ns = 0;
};

// The points go from idle to the peak. None unless the latency stays doubled up to the peak.
std::optional<double> doubling_rate(const std::vector<CurvePoint>& curve);
std::string curve_remark(const std::vector<CurvePoint>& curve);

// Throws BadInput or Unavailable unless the workload can be made.
void check_curve(const Machine& machine, const CurveSpec& spec);

std::unique_ptr<Workload> make_curve_workload(const Machine& machine, const CurveSpec& spec);

}  // namespace bytepath

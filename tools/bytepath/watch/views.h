// What people read. Each is a pure function of a plan and its figures.
#pragma once

#include <string>
#include <vector>

#include "tools/bytepath/watch/screen.h"
#include "tools/bytepath/watch/summary.h"

namespace bytepath {

// The live view. It fits the screen, in several columns if it must.
std::vector<std::string> live_frame(const CounterPlan& plan, const Reading& reading,
                                    ScreenSize size);

// For pipes: a heading, and then one line for each scope and interval.
std::string plain_heading(const CounterPlan& plan);
std::string plain_lines(const CounterPlan& plan, const Reading& reading);

std::string summary_table(const CounterPlan& plan, const Summary& summary);

// What was found, and the perf command that opens the same events.
std::string listing(const CounterPlan& plan);

// "Ceiling 204.8 GB/s (8 channels of 3200 MT/s, declared)."
std::string ceiling_sentence(const CounterPlan& plan);

}  // namespace bytepath

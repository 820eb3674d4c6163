bytepath_library(counters
  SOURCES counted_workload.cpp discovery.cpp perf_events.cpp plan.cpp platform_file.cpp
    platforms.cpp pmu.cpp processors.cpp traffic.cpp
  PUBLIC bytepath_topology
  PRIVATE nlohmann_json::nlohmann_json)

bytepath_unit_test(counters
  SOURCES counted_workload_test.cpp discovery_test.cpp platform_file_test.cpp platforms_test.cpp
    traffic_test.cpp
  LIBRARIES bytepath_counters)

bytepath_unit_test(findings
  SOURCES collective_rules_test.cpp
    host_rules_test.cpp manual_test.cpp modes_test.cpp network_rules_test.cpp
    failure_rules_test.cpp
    pcie_rules_test.cpp result_rules_test.cpp run_rules_test.cpp verdict_test.cpp
    knees_test.cpp memory_rules_test.cpp
    fabric_rules_test.cpp fabric_test.cpp
  LIBRARIES bytepath_ranks bytepath_findings bytepath_rdma_sysfs)
target_compile_definitions(findings_test PRIVATE MANUAL="${PROJECT_SOURCE_DIR}/docs/")

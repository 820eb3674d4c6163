bytepath_unit_test(findings
  SOURCES host_rules_test.cpp modes_test.cpp result_rules_test.cpp run_rules_test.cpp
  LIBRARIES bytepath_findings)

bytepath_unit_test(memory
  SOURCES capacity_test.cpp contents_test.cpp engine_test.cpp latency_test.cpp page_nodes_test.cpp
    buffer_pool_test.cpp verification_test.cpp core_to_core_test.cpp loaded_curve_test.cpp
  LIBRARIES bytepath_transfer)
bytepath_program_test(memory_program test_bad_input.py test_mbw_command.py test_scenarios.py
  test_latency.py)
bytepath_guest_test(test_numa_in_guest.py)

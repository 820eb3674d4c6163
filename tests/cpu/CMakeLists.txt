bytepath_unit_test(cpu
  SOURCES calibration_test.cpp kernels_test.cpp thread_team_test.cpp
  LIBRARIES bytepath_cpu)
bytepath_program_test(cpu_code test_machine_code.py)

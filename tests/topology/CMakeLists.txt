bytepath_unit_test(topology
  SOURCES dram_test.cpp layout_test.cpp limits_test.cpp pci_test.cpp
  LIBRARIES bytepath_topology)
bytepath_program_test(topology test_topology_command.py)

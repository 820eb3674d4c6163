if(NOT BYTEPATH_HAS_RDMA)
  return()
endif()
bytepath_unit_test(rdma SOURCES flows_test.cpp nic_test.cpp LIBRARIES bytepath_rdma)

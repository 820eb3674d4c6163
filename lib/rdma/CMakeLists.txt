if(NOT BYTEPATH_HAS_RDMA)
  return()
endif()
bytepath_library(rdma
  SOURCES adapter.cpp endpoint.cpp find_nics.cpp nearest.cpp nic.cpp port_ceiling.cpp
    port_errors.cpp poster.cpp
  PUBLIC bytepath_topology PRIVATE PkgConfig::verbs)
bytepath_hot_sources(poster.cpp)

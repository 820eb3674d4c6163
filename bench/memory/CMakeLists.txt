# The families run in this order.
add_executable(bytepath-memory
  main.cpp
  stream.cpp
  read_write.cpp
  mbw.cpp
  cache.cpp
  latency.cpp
  numa.cpp)
target_link_libraries(bytepath-memory PRIVATE bytepath_fixtures bytepath_transfer)

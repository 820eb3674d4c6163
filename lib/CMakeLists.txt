# A folder uses only those above it.
add_subdirectory(core)
add_subdirectory(gpu)
add_subdirectory(ranks)
add_subdirectory(rdma)
add_subdirectory(counters)

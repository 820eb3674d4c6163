add_subdirectory(memory)
add_subdirectory(gpu)
add_subdirectory(mpi)
add_subdirectory(rdma)

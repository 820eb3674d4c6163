bytepath_library(ranks
  SOURCES launcher.cpp pairing.cpp ranks.cpp socket.cpp tcp_ranks.cpp tcp_start.cpp watchdog.cpp
    wire.cpp
  PUBLIC bytepath_core Threads::Threads)

bytepath_library(message_buffers
  SOURCES buffers/message_memory.cpp buffers/message_slots.cpp
  PUBLIC bytepath_memory bytepath_ranks)
bytepath_library(message_buffers_gpu
  SOURCES buffers/gpu_memory.cpp
  PUBLIC bytepath_gpu bytepath_message_buffers)

if(BYTEPATH_HAS_MPI)
  bytepath_library(ranks_mpi
    SOURCES mpi/gpu_awareness.cpp mpi/message_matrix.cpp mpi/messenger.cpp mpi/mpi_ranks.cpp
      mpi/pair_messages.cpp
    PUBLIC bytepath_message_buffers
    PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})
  bytepath_hot_sources(mpi/messenger.cpp)
endif()

if(BYTEPATH_HAS_RDMA)
  bytepath_library(ranks_rdma
    SOURCES rdma/flow_workload.cpp rdma/flows.cpp
    PUBLIC bytepath_message_buffers bytepath_rdma)
endif()

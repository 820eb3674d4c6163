# Sets BYTEPATH_HAS_MPI, _RDMA, _LIBPCI and _LIBURING, and says why.
set(BYTEPATH_MPI auto CACHE STRING "Build bytepath-mpi, and let programs span MPI ranks: auto, on or off")
set(BYTEPATH_RDMA auto CACHE STRING "Build bytepath-rdma and the NIC executor: auto, on or off")
set(BYTEPATH_LIBPCI auto CACHE STRING "Read PCI configuration space and device names: auto, on or off")
set(BYTEPATH_LIBURING auto CACHE STRING "Read and write files through io_uring: auto, on or off")

# Sets `wanted` to auto, on or off. CMake's other words for yes and no count too.
function(bytepath_read_switch part)
  string(TOLOWER "${BYTEPATH_${part}}" value)
  if(value MATCHES "^(on|yes|true|1)$")
    set(value on)
  elseif(value MATCHES "^(off|no|false|0)$")
    set(value off)
  elseif(NOT value STREQUAL "auto")
    message(FATAL_ERROR "BYTEPATH_${part} is '${BYTEPATH_${part}}'; it takes auto, on or off.")
  endif()
  set(wanted ${value} PARENT_SCOPE)
endfunction()

function(bytepath_settle_switch part found what remedy)
  set(BYTEPATH_HAS_${part} OFF PARENT_SCOPE)
  if(wanted STREQUAL "off")
    message(STATUS "${part}: off, as asked")
  elseif(found)
    set(BYTEPATH_HAS_${part} ON PARENT_SCOPE)
    message(STATUS "${part}: on, with ${what}")
  elseif(wanted STREQUAL "on")
    message(FATAL_ERROR "BYTEPATH_${part} is on, but ${remedy}.")
  else()
    message(STATUS "${part}: off, because ${remedy}")
  endif()
endfunction()

# For a part that needs one library of pkg-config, which becomes the target PkgConfig::NAME.
macro(bytepath_optional_library part name library least_version remedy)
  bytepath_read_switch(${part})
  if(NOT wanted STREQUAL "off")
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${library}>=${least_version})
  endif()
  bytepath_settle_switch(${part} "${${name}_FOUND}" "${library} ${${name}_VERSION}" "${remedy}")
endmacro()

bytepath_read_switch(MPI)
if(NOT wanted STREQUAL "off")
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.0 QUIET COMPONENTS CXX)
endif()
bytepath_settle_switch(MPI "${MPI_CXX_FOUND}" "MPI ${MPI_CXX_VERSION} of ${MPI_CXX_COMPILER}"
  "no MPI 3 was found (install libopenmpi-dev or libmpich-dev, or set MPI_CXX_COMPILER)")

# 1.12 is rdma-core 34, the first with ibv_reg_dmabuf_mr.
bytepath_optional_library(RDMA verbs libibverbs 1.12
  "no libibverbs of rdma-core 34 or later was found (install libibverbs-dev)")
# conda-forge has no libpci.
bytepath_optional_library(LIBPCI libpci libpci 3.5 "no libpci was found (install libpci-dev)")
# Without liburing, threads keep a file's requests in flight.
bytepath_optional_library(LIBURING liburing liburing 2.0
  "no liburing was found (install liburing-dev)")

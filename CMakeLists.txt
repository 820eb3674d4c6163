cmake_minimum_required(VERSION 3.22)
project(bytepath VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Measures how fast a machine moves bytes, and says why")

option(BYTEPATH_TESTS "Build the tests" OFF)
option(BYTEPATH_WERROR "Treat warnings as errors" OFF)
option(BYTEPATH_PORTABLE "Install the libraries too, and leave MPI and verbs to the site" OFF)
set(BYTEPATH_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)
include(cmake/Gpu.cmake)
include(cmake/Optional.cmake)

add_subdirectory(lib)
add_subdirectory(fixtures)
add_subdirectory(bench)
add_subdirectory(tools/bytepath)
add_subdirectory(tools/python)

include(cmake/Install.cmake)
include(cmake/Packages.cmake)

if(BYTEPATH_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(dev/calibration)
endif()

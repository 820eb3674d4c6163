find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
bytepath_find_python(BYTEPATH_TEST_PYTHON pytest scipy matplotlib jinja2)
if(NOT BYTEPATH_TEST_PYTHON)
  message(FATAL_ERROR
    "The tests need a python3 with pytest, SciPy, matplotlib and Jinja2; run tools/setup build test.")
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(unit_tests)
add_executable(refuse-calls support/refuse_calls.cpp)

# bytepath_unit_test(NAME SOURCES ... LIBRARIES ...) makes one GoogleTest program, NAME_test.
function(bytepath_unit_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${arg_LIBRARIES} GTest::gmock_main rapidcheck)
  add_dependencies(unit_tests ${name}_test)
  add_test(NAME unit.${name} COMMAND ${name}_test --gtest_brief=1)
  set_tests_properties(unit.${name} PROPERTIES
    LABELS unit TIMEOUT 600 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

# bytepath_program_test(NAME FILE...) runs pytest files that use the built programs as users do.
function(bytepath_program_test name)
  add_test(NAME program.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${BYTEPATH_TEST_PYTHON} -B -m pytest -q ${ARGN})
  set_tests_properties(program.${name} PROPERTIES
    LABELS program TIMEOUT 900 ENVIRONMENT BYTEPATH_BUILD=${PROJECT_BINARY_DIR})
endfunction()

# bytepath_guest_test(FILE...) adds pytest files that need NUMA nodes, huge pages or RDMA devices.
# A boot is slow, so all of them share one.
function(bytepath_guest_test)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  set_property(GLOBAL APPEND PROPERTY guest_tests ${ARGN})
endfunction()

add_subdirectory(core)
add_subdirectory(topology)
add_subdirectory(cpu)
add_subdirectory(memory)
add_subdirectory(fixtures)
add_subdirectory(gpu)
add_subdirectory(ranks)
add_subdirectory(messages)
add_subdirectory(collectives)
add_subdirectory(mpi)
add_subdirectory(rdma)
add_subdirectory(storage)
add_subdirectory(transfer)
add_subdirectory(soak)
add_subdirectory(command)
add_subdirectory(counters)
add_subdirectory(watch)
add_subdirectory(python)
add_subdirectory(findings)
add_subdirectory(api)
add_subdirectory(survey)
add_subdirectory(offload)
add_subdirectory(released)
add_subdirectory(stress)
add_subdirectory(dev)

get_property(guest_tests GLOBAL PROPERTY guest_tests)
add_test(NAME guest WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
  COMMAND ${PROJECT_SOURCE_DIR}/dev/guest --cpuless-node --timeout 1800
    env BYTEPATH_BUILD=${PROJECT_BINARY_DIR} PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
    ${BYTEPATH_TEST_PYTHON} -B -m pytest -q ${guest_tests})
set_tests_properties(guest PROPERTIES LABELS guest TIMEOUT 1900 COST 1000 SKIP_RETURN_CODE 77)

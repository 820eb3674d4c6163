bytepath_unit_test(storage SOURCES drives_test.cpp engine_test.cpp schedule_test.cpp
  LIBRARIES bytepath_transfer_storage bytepath_findings)
bytepath_program_test(storage_program test_safety.py test_scenarios.py)
if(NOT BYTEPATH_HAS_LIBURING)
  set_property(TEST program.storage_program APPEND PROPERTY ENVIRONMENT WITHOUT_LIBURING=1)
endif()

bytepath_unit_test(gpu_storage SOURCES cufile_mode_test.cpp gpu_ceiling_test.cpp
  LIBRARIES bytepath_findings bytepath_storage_gpu bytepath_transfer_gpu_storage
    bytepath_gpu_double_runtime)
add_library(cufile_double MODULE cufile_double.cpp)
set_target_properties(cufile_double PROPERTIES OUTPUT_NAME cufile SUFFIX .so.0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/cufile)
add_executable(bytepath-storage-double)
target_link_libraries(bytepath-storage-double
  PRIVATE bytepath_storage_program bytepath_gpu_double_runtime)
add_dependencies(bytepath-storage-double cufile_double)
bytepath_program_test(gpu_storage test_to_gpu.py)

add_library(bytepath_survey STATIC
  child.cpp folder.cpp hardware.cpp manifest.cpp outcome.cpp plan.cpp request.cpp screen.cpp
  survey.cpp)
set_target_properties(bytepath_survey PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(bytepath_survey PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(bytepath_survey PUBLIC bytepath_findings bytepath_memory PRIVATE bytepath_ranks)
target_compile_definitions(bytepath_survey PRIVATE BYTEPATH_MPIEXEC="${MPIEXEC_EXECUTABLE}")

add_library(bytepath_survey STATIC
  child.cpp folder.cpp hardware.cpp manifest.cpp outcome.cpp plan.cpp request.cpp screen.cpp
  survey.cpp)
target_include_directories(bytepath_survey PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(bytepath_survey PUBLIC bytepath_findings bytepath_memory PRIVATE bytepath_ranks)
# A portable build runs with the site's MPI, and so needs the site's launcher.
target_compile_definitions(bytepath_survey PRIVATE
  BYTEPATH_MPIEXEC="$<$<NOT:$<BOOL:${BYTEPATH_PORTABLE}>>:${MPIEXEC_EXECUTABLE}>")

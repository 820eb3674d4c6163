# bytepath_library(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...]) makes the target bytepath_NAME.
function(bytepath_library name)
  cmake_parse_arguments(arg "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(bytepath_${name} STATIC ${arg_SOURCES})
  target_include_directories(bytepath_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib>)
  target_link_libraries(bytepath_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# Marks the files whose loops are timed, or walk whole buffers.
function(bytepath_hot_sources)
  set(level -O3)
  if(BYTEPATH_SANITIZE)
    set(level -O1)
  endif()
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS ${level})
endfunction()

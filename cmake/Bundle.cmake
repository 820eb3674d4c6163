# Runs at install time, with the variables that Portable.cmake sets.
cmake_policy(VERSION 3.22)

# These have to match the site's loader, network or driver.
set(left_to_the_site "^(ld-linux.*|lib(c|m|dl|rt|pthread|util|mpi|amdhip64))\\.so")
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} RESOLVED_DEPENDENCIES_VAR libraries
  DIRECTORIES "${environment}/lib" PRE_EXCLUDE_REGEXES "${left_to_the_site}")

set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
file(MAKE_DIRECTORY "${root}/${bundle}")
set(names "")
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  cmake_path(IS_PREFIX environment "${library}" NORMALIZE is_ours)
  if(NOT is_ours)
    message(FATAL_ERROR "${library} is this machine's own; add its package to the environment.")
  endif()
  execute_process(COMMAND "${CMAKE_STRIP}" --strip-unneeded -o "${root}/${bundle}/${name}" "${library}"
    COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND names "\"lib/${name}\"")
endforeach()

# INSTALL_RPATH would leave in the environment's folder, which conda's compiler adds by itself.
file(GLOB installed "${root}/bin/bytepath*" "${root}/lib/libbytepath.so.*.*")
foreach(file IN LISTS installed)
  file(RPATH_SET FILE "${file}" NEW_RPATH "$ORIGIN/../${bundle}")
endforeach()

# The packages of those libraries, and those that are compiled in.
file(GLOB records "${environment}/conda-meta/*.json")
foreach(path IN LISTS records)
  file(READ "${path}" record)
  set(is_used OFF)
  foreach(mark IN LISTS names ITEMS CLI/CLI.hpp nlohmann/json.hpp libcudart_static.a)
    string(FIND "${record}" "${mark}" place)
    if(place GREATER_EQUAL 0)
      set(is_used ON)
    endif()
  endforeach()
  if(is_used)
    cmake_path(GET path STEM LAST_ONLY package)
    string(JSON licence GET "${record}" license)
    string(JSON unpacked GET "${record}" extracted_package_dir)
    string(APPEND index "${package}: ${licence}\n")
    file(GLOB texts "${unpacked}/info/licenses/*" "${unpacked}/share/licenses/*")
    file(COPY ${texts} DESTINATION "${root}/${licences}/${package}")
  endif()
endforeach()
file(WRITE "${root}/${licences}/README" "These conda-forge packages are in this bundle.\n\n${index}")

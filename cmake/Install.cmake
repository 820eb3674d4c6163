# The programs, and the library for find_package(bytepath).
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

foreach(program bytepath bytepath-memory bytepath-gpu bytepath-transfer bytepath-mpi bytepath-rdma)
  if(TARGET ${program})
    # MPI and ROCm often lie outside the loader's path.
    set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program})
  endif()
endforeach()

set_target_properties(bytepath_api PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS bytepath_api EXPORT bytepath
  LIBRARY COMPONENT library
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/bytepath TYPE INCLUDE COMPONENT library)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/bytepath)
install(EXPORT bytepath NAMESPACE bytepath:: FILE bytepath-config.cmake
  DESTINATION ${package_folder} COMPONENT library)
write_basic_package_version_file(bytepath-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/bytepath-config-version.cmake
  DESTINATION ${package_folder} COMPONENT library)

install(DIRECTORY examples/transfers DESTINATION ${CMAKE_INSTALL_DATADIR}/bytepath)

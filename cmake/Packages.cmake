# `cpack` makes a .deb and a relocatable .tar.gz of what `cmake --install` installs.
set(CPACK_PACKAGE_CONTACT "The bytepath maintainers")
set(CPACK_PACKAGE_DESCRIPTION
  "Verified bandwidth of DRAM, NUMA links, PCIe, GPU memory, RDMA and MPI,
held against each path's ceiling, as Google Benchmark JSON.")
set(CPACK_PACKAGE_FILE_NAME bytepath-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
  GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version AND NOT BYTEPATH_PORTABLE)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "python3, python3-jinja2, python3-matplotlib, python3-scipy")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ibverbs-providers")

include(CPack)

add_subdirectory(watch)
add_executable(bytepath main.cpp mbw_command.cpp output.cpp topology_command.cpp)
target_include_directories(bytepath PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bytepath PRIVATE bytepath_memory bytepath_watch CLI11::CLI11)

add_library(bytepath_watch STATIC
  command.cpp frame.cpp line_file.cpp listing.cpp outlets.cpp recording.cpp screen.cpp signals.cpp
  summary.cpp tables.cpp watch.cpp)
target_include_directories(bytepath_watch PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(bytepath_watch PUBLIC bytepath_counters PRIVATE nlohmann_json::nlohmann_json)

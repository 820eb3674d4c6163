add_subdirectory(memory)

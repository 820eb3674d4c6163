bytepath_unit_test(core SOURCES files_test.cpp numbers_test.cpp size_test.cpp LIBRARIES bytepath_core)

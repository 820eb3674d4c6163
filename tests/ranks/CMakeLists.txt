bytepath_unit_test(ranks SOURCES ranks_test.cpp LIBRARIES bytepath_ranks)

bytepath_library(findings SOURCES rules.cpp PUBLIC bytepath_topology)

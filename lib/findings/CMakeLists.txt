bytepath_library(findings SOURCES network_rules.cpp rules.cpp PUBLIC bytepath_topology)

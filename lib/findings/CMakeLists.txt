bytepath_library(findings
  SOURCES figure_rules.cpp finding.cpp gpu_rules.cpp host_rules.cpp host_state.cpp listing.cpp
    modes.cpp name.cpp network_rules.cpp norms.cpp path_rules.cpp rules.cpp run_view.cpp
    sample_rules.cpp
  PUBLIC bytepath_topology)

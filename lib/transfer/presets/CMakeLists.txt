bytepath_library(transfer_presets
  SOURCES all_to_all.cpp checks.cpp context.cpp knobs.cpp nics.cpp pairs.cpp presets.cpp suite.cpp
    sweeps.cpp
  PUBLIC bytepath_transfer_language)
set_target_properties(bytepath_transfer_presets PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

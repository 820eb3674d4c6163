bytepath_library(transfer_presets
  SOURCES all_to_all.cpp cases.cpp checks.cpp context.cpp knobs.cpp matrices.cpp nics.cpp pairs.cpp
    presets.cpp suite.cpp sweeps.cpp
  PUBLIC bytepath_transfer_language)

bytepath_library(transfer_language
  SOURCES expand.cpp patterns.cpp print.cpp script.cpp statement.cpp tokens.cpp
  PUBLIC bytepath_transfer)
set_target_properties(bytepath_transfer_language PROPERTIES UNITY_BUILD ON)

bytepath_library(transfer_language
  SOURCES expand.cpp patterns.cpp print.cpp script.cpp statement.cpp tokens.cpp
  PUBLIC bytepath_transfer)

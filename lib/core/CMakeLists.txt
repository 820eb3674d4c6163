bytepath_library(core
  SOURCES error.cpp files.cpp interrupt.cpp numbers.cpp size.cpp statistics.cpp text.cpp version.cpp
  PUBLIC fmt::fmt)
set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS BYTEPATH_VERSION="${PROJECT_VERSION}")

# A project of its own: libFuzzer needs Clang, and the parser needs little of bytepath.
cmake_minimum_required(VERSION 3.22)
project(bytepath_fuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(fmt REQUIRED)

set(lib ${PROJECT_SOURCE_DIR}/../../../lib)
file(GLOB language ${lib}/transfer/language/*.cpp)
add_executable(fuzz_script fuzz_script.cpp ${language}
  ${lib}/core/numbers.cpp ${lib}/core/size.cpp ${lib}/core/text.cpp
  ${lib}/transfer/inventory.cpp ${lib}/transfer/transfer.cpp ${lib}/transfer/validation.cpp)
target_include_directories(fuzz_script PRIVATE ${lib} ${lib}/../tests)
set(sanitize -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz_script PRIVATE ${sanitize} -O1 -g1 -ffunction-sections)
target_compile_definitions(fuzz_script PRIVATE _GLIBCXX_ASSERTIONS)
target_link_options(fuzz_script PRIVATE ${sanitize} -Wl,--gc-sections)
target_link_libraries(fuzz_script PRIVATE fmt::fmt)
# Left plain, so that the linker can drop its part that talks to other ranks.
set_source_files_properties(${lib}/transfer/inventory.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-sanitize=all;-O0")

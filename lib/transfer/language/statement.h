// One line of a transfer file.
//
//   simple    COUNT SUBEXECS, then COUNT times  SRCS EXE DSTS
//   advanced  -COUNT,         then COUNT times  SRCS EXE DSTS SUBEXECS SIZE
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "transfer/language/patterns.h"

namespace bytepath::language {

struct Entry {
  std::string_view text;  // its first token
  std::vector<LocationPattern> sources;
  ExecutorPattern executor;
  std::vector<LocationPattern> destinations;
  int sub_executors = 1;
  std::size_t bytes = 0;  // 0: the run's size
};

// Its views point into the line.
struct Statement {
  std::vector<Entry> entries;  // none for a blank line, a comment or prose
  std::string_view ignored;    // the first token of what was passed over
  std::string why_ignored;
};

// Throws a PlacedError.
Statement parse_statement(std::string_view line);

// A size of whole floats, or 0. Throws BadInput.
std::size_t parse_transfer_size(std::string_view text);

}  // namespace bytepath::language

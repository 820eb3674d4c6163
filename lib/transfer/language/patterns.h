// Memory and executors as they are written, before wildcards meet a machine.
//
//   ENDS      one or more of [R set] letter set, or N
//   EXECUTOR  [R set] letter set [slots] [. set [slots]], or N
//   set       7 | * | [0,2,5..7]           slots  A | * | [A,C..E]
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "transfer/transfer.h"

namespace bytepath::language {

// Kept as ranges, so that a few bytes of text never take much memory.
struct NumberSet {
  struct Range {
    int first = 0;
    int last = 0;
  };
  std::vector<Range> ranges;  // rising and apart; none for *

  bool is_wildcard() const { return ranges.empty(); }
};

struct LocationPattern {
  std::string_view text;
  std::optional<NumberSet> ranks;
  MemoryKind kind = MemoryKind::pinned;
  NumberSet indices;
};

struct ExecutorPattern {
  std::string_view text;
  std::optional<NumberSet> ranks;
  ExecutorKind kind = ExecutorKind::cpu;
  std::optional<NumberSet> indices;  // none for a bare N
  std::optional<NumberSet> slots;
  std::optional<NumberSet> sub_indices;
  std::optional<NumberSet> sub_slots;
};

// Each reads one token, which is not empty, and throws a PlacedError.
std::vector<LocationPattern> parse_ends(std::string_view token);
ExecutorPattern parse_executor(std::string_view token);

// Whether the token begins as one of those does, valid or not.
bool looks_like_device(std::string_view token);

}  // namespace bytepath::language

// A whole transfer file, read and checked against the machine. Time and memory grow in step with
// the text and the transfers that it makes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/size.h"
#include "transfer/inventory.h"
#include "transfer/transfer.h"

namespace bytepath {

inline constexpr std::size_t largest_script = 16 * MiB;
inline constexpr std::size_t most_script_tests = 100'000;
inline constexpr std::size_t most_script_transfers = 1'000'000;  // after wildcards
inline constexpr std::size_t default_transfer_bytes = 256 * MiB;

struct ScriptTest {
  TransferList transfers;  // a size of 0 stands for the run's
  std::string place;       // "copies.cfg:12:1"
  std::string echo;        // the ## lines before it
};

struct Script {
  std::vector<ScriptTest> tests;
  std::string last_echo;
  std::vector<std::string> warnings;
};

// `origin` begins each message. Throws BadInput, also if there is no test, or Unavailable.
Script parse_script(std::string_view text, const std::string& origin, const Cluster& cluster);

TransferList with_size(TransferList test, std::size_t default_bytes);

// What will run otherwise than its author may think.
std::vector<std::string> warnings_about(const TransferList& test, const Cluster& cluster);

}  // namespace bytepath

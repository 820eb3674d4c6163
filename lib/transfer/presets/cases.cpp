#include "transfer/presets/cases.h"

#include <algorithm>
#include <map>

#include "core/error.h"
#include "transfer/language/print.h"

namespace bytepath {
namespace {

std::size_t size_count(const Suite& suite, const SuiteTest& test) {
  return std::ranges::count(test.transfers, 0, &Transfer::bytes) > 0 ? suite.sizes.size() : 1;
}

void require_limits(const Suite& suite) {
  std::size_t count = 0;
  std::size_t transfers = 0;
  for (const auto& test : suite.tests) {
    count += size_count(suite, test);
    transfers += size_count(suite, test) * test.transfers.size();
  }
  if (count <= most_script_tests && transfers <= most_script_transfers) return;
  throw BadInput(
      "at all sizes there are {} tests of {} transfers, and the limits are {} and {}; give fewer "
      "sizes",
      count, transfers, most_script_tests, most_script_transfers);
}

}  // namespace

std::size_t TransferCase::largest_bytes() const {
  return std::ranges::max(transfers(), {}, &Transfer::bytes).bytes;
}

std::vector<TransferCase> cases_of(
    const Suite& suite, const std::function<std::string(const TransferList&)>& options_key) {
  require_limits(suite);
  std::vector<TransferCase> cases;
  std::map<std::string, int> uses;
  for (const auto& test : suite.tests) {
    const auto keys = suite.key + options_key(test.transfers);
    const auto count = size_count(suite, test);
    for (std::size_t i = 0; i < count; ++i) {
      TransferCase added{"", &test, suite.sizes[i], i == 0 ? test.echo : ""};
      added.name =
          fmt::format("transfer/{}/size:{}{}",
                      suite.preset.empty() ? name_of(added.transfers()) : suite.preset + test.key,
                      size_name(added.largest_bytes()), keys);
      if (const int use = ++uses[added.name]; use > 1) added.name += fmt::format("/again:{}", use);
      cases.push_back(std::move(added));
    }
  }
  return cases;
}

std::string dry_run_text(const std::vector<const TransferCase*>& cases, const Cluster& cluster) {
  std::string text;
  for (const auto* current : cases) {
    text += fmt::format("{}# {}\n", current->echo, current->name);
    for (const auto& transfer : current->test->transfers) text += expansion_of(transfer) + "\n";
    text += fmt::format("# needs {}\n", memory_of(current->transfers(), cluster));
  }
  return text;
}

std::string file_text(const std::vector<const TransferCase*>& cases, const Cluster& cluster) {
  std::string text;
  const SuiteTest* last = nullptr;
  for (const auto* current : cases) {
    if (current->test == last) continue;
    last = current->test;
    text +=
        fmt::format("{}# {}\n{}\n", last->echo, current->name, line_of(last->transfers, cluster));
  }
  return text;
}

}  // namespace bytepath

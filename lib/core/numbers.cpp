#include "core/numbers.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/text.h"

namespace bytepath {
namespace {

constexpr int largest_id = 65535;

}  // namespace

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  const auto value = to_number<std::int64_t>(trim(text));
  if (!value || *value < least || *value > most) {
    throw BadInput("'{}' is not a whole number from {} to {}", text, least, most);
  }
  return *value;
}

std::vector<int> parse_id_list(std::string_view text) {
  std::set<int> ids;
  for (const auto item : split(text, ',')) {
    const auto dash = item.find('-', 1);
    const auto first = parse_integer(item.substr(0, dash), 0, largest_id);
    const auto last = dash == std::string_view::npos
                          ? first
                          : parse_integer(item.substr(dash + 1), first, largest_id);
    for (auto id = first; id <= last; ++id) ids.insert(static_cast<int>(id));
  }
  return {ids.begin(), ids.end()};
}

std::string format_id_list(std::vector<int> ids) {
  if (ids.empty()) return "none";
  std::ranges::sort(ids);
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < ids.size(); first = ++last) {
    while (last + 1 < ids.size() && ids[last + 1] <= ids[last] + 1) ++last;
    runs.push_back(ids[first] == ids[last] ? std::to_string(ids[first])
                                           : fmt::format("{}-{}", ids[first], ids[last]));
  }
  return join(runs, ",");
}

}  // namespace bytepath

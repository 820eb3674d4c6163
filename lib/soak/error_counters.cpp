#include "soak/error_counters.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "core/files.h"
#include "core/numbers.h"

namespace bytepath::soak {
namespace {

using Counters = std::vector<ErrorCounter>;

// The kernel's EDAC counts each error for its module, or else as one with no information.
void add_controller(Counters& counters, const std::string& host, const std::string& folder,
                    const std::string& controller) {
  const auto add = [&](const Component& part, const std::string& pattern) {
    for (const auto& [word, name] : {std::pair("ce", "corrected"), {"ue", "uncorrected"}}) {
      const auto text = read_attribute(folder + "/" + fmt::format(fmt::runtime(pattern), word));
      if (const auto count = to_number<std::int64_t>(text)) {
        counters.push_back({part, name, *count});
      }
    }
  };
  for (const auto& module : list_folder(folder)) {
    if (!module.starts_with("dimm") && !module.starts_with("rank")) continue;
    add({.kind = Component::Kind::memory,
         .name = fmt::format("memory module {}/{}", controller, module),
         .host = host,
         .slot = read_attribute(fmt::format("{}/{}/dimm_label", folder, module))},
        module + "/dimm_{}_count");
  }
  add({Component::Kind::memory, "memory controller " + controller, host}, "{}_noinfo_count");
}

}  // namespace

Counters read_memory_errors(const std::string& host, const std::string& root) {
  Counters counters;
  const auto edac = root + "/sys/devices/system/edac/mc/";
  for (const auto& name : list_folder(edac)) {
    if (name.starts_with("mc")) add_controller(counters, host, edac + name, name);
  }
  return counters;
}

Counters growth_between(const Counters& before, Counters after) {
  const auto key = [](const ErrorCounter& counter) { return std::tie(counter.part, counter.name); };
  for (auto& counter : after) {
    const auto earlier = std::ranges::find(before, key(counter), key);
    counter.count = earlier == before.end() ? 0 : counter.count - earlier->count;
  }
  std::erase_if(after, [](const ErrorCounter& counter) { return counter.count <= 0; });
  return after;
}

}  // namespace bytepath::soak

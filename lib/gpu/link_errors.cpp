#include "gpu/link_errors.h"

#include <algorithm>

#include "core/files.h"
#include "core/numbers.h"
#include "core/text.h"

namespace bytepath::gpu {

std::optional<LinkErrors> read_link_errors(const std::string& address, const std::string& root) {
  const auto total = [&](const char* file, std::string_view name) -> std::optional<std::int64_t> {
    const std::string text = read_attribute(root + "/sys/bus/pci/devices/" + address + file);
    const auto fields = words(text);
    const auto found = std::ranges::find(fields, name);
    if (fields.end() - found < 2) return std::nullopt;
    return to_number<std::int64_t>(found[1]);
  };
  const auto correctable = total("/aer_dev_correctable", "TOTAL_ERR_COR");
  const auto nonfatal = total("/aer_dev_nonfatal", "TOTAL_ERR_NONFATAL");
  const auto fatal = total("/aer_dev_fatal", "TOTAL_ERR_FATAL");
  if (!correctable || !nonfatal || !fatal) return std::nullopt;
  return LinkErrors{*correctable, *nonfatal, *fatal};
}

}  // namespace bytepath::gpu

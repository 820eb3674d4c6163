// The PCIe error counters that the kernel keeps for a device (AER).
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace bytepath::gpu {

struct LinkErrors {
  std::int64_t correctable = 0;
  std::int64_t nonfatal = 0;
  std::int64_t fatal = 0;

  LinkErrors since(const LinkErrors& earlier) const {
    return {correctable - earlier.correctable, nonfatal - earlier.nonfatal, fatal - earlier.fatal};
  }
};

// None where firmware, and not the kernel, handles these errors.
std::optional<LinkErrors> read_link_errors(const std::string& address, const std::string& root);

}  // namespace bytepath::gpu

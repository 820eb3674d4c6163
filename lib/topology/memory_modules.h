#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace bytepath {

// A populated slot, as firmware describes it. Zero stands for unknown.
struct MemoryModule {
  std::string slot;
  std::string bank;
  unsigned data_bits = 0;
  unsigned megatransfers = 0;  // per second, as configured
};

// The type 17 records of a whole SMBIOS table.
std::vector<MemoryModule> modules_from_smbios(std::string_view table);

// The same from udev's database entry for the DMI device.
std::vector<MemoryModule> modules_from_udev(std::string_view entry);

}  // namespace bytepath

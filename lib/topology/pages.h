#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace bytepath {

// Counts of reserved huge pages, by their size in bytes.
using HugePages = std::map<std::size_t, std::size_t>;

struct PageSettings {
  std::size_t base_bytes = 0;
  std::string transparent_mode;  // always, madvise or never; empty if the kernel has none
  std::size_t transparent_bytes = 0;
  HugePages free_huge_pages;
};

PageSettings read_page_settings(const std::string& root = "");

// From a `hugepages` folder of sysfs: the machine's or a node's.
HugePages read_free_huge_pages(const std::string& folder);

}  // namespace bytepath

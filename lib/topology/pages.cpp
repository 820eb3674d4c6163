#include "topology/pages.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "core/files.h"
#include "core/numbers.h"
#include "core/size.h"
#include "core/text.h"

namespace bytepath {

HugePages read_free_huge_pages(const std::string& folder) {
  HugePages pages;
  for (const auto& name : list_folder(folder)) {  // hugepages-2048kB
    const auto count = [&](const char* file) {
      const auto text = read_attribute(fmt::format("{}/{}/{}", folder, name, file));
      return to_number<std::size_t>(text).value_or(0);
    };
    const auto kib = to_number<std::size_t>(split(split(name, '-').back(), 'k').front());
    const auto free = count("free_hugepages");
    if (kib) pages[*kib * KiB] = free - std::min(free, count("resv_hugepages"));
  }
  return pages;
}

PageSettings read_page_settings(const std::string& root) {
  const auto transparent = root + "/sys/kernel/mm/transparent_hugepage/";
  PageSettings settings{
      .base_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE)),
      .transparent_bytes =
          to_number<std::size_t>(read_attribute(transparent + "hpage_pmd_size")).value_or(0),
      .free_huge_pages = read_free_huge_pages(root + "/sys/kernel/mm/hugepages")};
  const auto modes = read_attribute(transparent + "enabled");  // always [madvise] never
  for (const auto mode : words(modes)) {
    if (mode.starts_with('[')) settings.transparent_mode = mode.substr(1, mode.size() - 2);
  }
  return settings;
}

}  // namespace bytepath

#include "ranks/wire.h"

#include <arpa/inet.h>

#include <cstdint>
#include <cstring>

namespace bytepath {

std::string with_length(std::string_view bytes) {
  const std::uint32_t length = htonl(static_cast<std::uint32_t>(bytes.size()));
  return std::string(reinterpret_cast<const char*>(&length), length_bytes).append(bytes);
}

std::size_t stated_length(std::string_view bytes) {
  std::uint32_t length = 0;
  std::memcpy(&length, bytes.data(), length_bytes);
  return ntohl(length);
}

std::string pack_strings(const std::vector<std::string>& strings) {
  std::string packed;
  for (const std::string& string : strings) packed += with_length(string);
  return packed;
}

std::optional<std::vector<std::string>> unpack_strings(std::string_view bytes) {
  std::vector<std::string> strings;
  while (!bytes.empty()) {
    if (bytes.size() < length_bytes) return std::nullopt;
    const std::size_t length = stated_length(bytes);
    if (length > bytes.size() - length_bytes) return std::nullopt;
    strings.emplace_back(bytes.substr(length_bytes, length));
    bytes.remove_prefix(length_bytes + length);
  }
  return strings;
}

}  // namespace bytepath

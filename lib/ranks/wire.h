// A list of byte strings as one byte string: each has its length in front, in four bytes.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bytepath {

inline constexpr std::size_t length_bytes = 4;

std::string with_length(std::string_view bytes);

// The length that the first length_bytes of `bytes` state.
std::size_t stated_length(std::string_view bytes);

std::string pack_strings(const std::vector<std::string>& strings);

// Nothing if the bytes are no such list.
std::optional<std::vector<std::string>> unpack_strings(std::string_view bytes);

}  // namespace bytepath

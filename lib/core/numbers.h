// Numbers and lists of ids as text, whatever the locale.
#pragma once

#include <charconv>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bytepath {

// The number that all of `text` spells. `base` is for integers.
template <class Number>
std::optional<Number> to_number(std::string_view text, auto... base) {
  Number value{};
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value, base...);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

// Throws BadInput unless `text` is a whole number from `least` to `most`.
std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most);

// Reads the kernel's list form, "0-3,8", into sorted, distinct ids. Throws BadInput.
std::vector<int> parse_id_list(std::string_view text);

// Writes the same form, or "none".
std::string format_id_list(std::vector<int> ids);

}  // namespace bytepath

#include "core/size.h"

#include <array>
#include <cstdint>
#include <map>
#include <numeric>
#include <set>

#include "core/error.h"
#include "core/numbers.h"
#include "core/text.h"

namespace bytepath {
namespace {

constexpr std::array binary_units{"B", "KiB", "MiB", "GiB", "TiB"};
constexpr std::size_t most_decimals = 18;

std::size_t unit_bytes(std::string_view unit, std::string_view size) {
  static const std::map<std::string, std::size_t> units{
      {"", 1},    {"b", 1},                                  //
      {"k", KiB}, {"kib", KiB}, {"kb", 1'000},               //
      {"m", MiB}, {"mib", MiB}, {"mb", 1'000'000},           //
      {"g", GiB}, {"gib", GiB}, {"gb", 1'000'000'000},       //
      {"t", TiB}, {"tib", TiB}, {"tb", 1'000'000'000'000}};  //
  const auto found = units.find(to_lower(unit));
  if (found == units.end()) {
    throw BadInput("size '{}' has the unknown unit '{}'; use B, KB, MB, GB, KiB, MiB or GiB", size,
                   unit);
  }
  return found->second;
}

// The bytes in 0.DIGITS of a unit, in integers so that 1.1GB is exact.
std::size_t fraction_bytes(std::string_view digits, std::size_t unit, std::string_view size) {
  if (digits.empty()) return 0;
  if (digits.size() > most_decimals) {
    throw BadInput("size '{}' has more than {} decimals; give it in bytes", size, most_decimals);
  }
  std::size_t denominator = 1;
  for (std::size_t i = 0; i < digits.size(); ++i) denominator *= 10;
  const auto common = std::gcd(denominator, unit);
  const auto numerator = to_number<std::size_t>(digits).value();
  if (numerator % (denominator / common) != 0) {
    throw BadInput("size '{}' is not a whole number of bytes; round it, or give it in bytes", size);
  }
  return numerator / (denominator / common) * (unit / common);
}

std::vector<std::size_t> parse_range(std::string_view text) {
  const auto dots = text.find("..");
  if (dots == std::string_view::npos) return {parse_size(text)};
  const auto rest = text.substr(dots + 2);
  const auto plus = rest.find('+');
  const auto first = parse_size(text.substr(0, dots));
  const auto last = parse_size(rest.substr(0, plus));
  if (last < first) throw BadInput("range '{}' falls; put the smaller size first", text);
  if (plus == std::string_view::npos) return size_sweep(first, last, 2);

  const auto step = parse_size(rest.substr(plus + 1));
  const auto count = (last - first) / step + 1;
  if (count > most_sizes) {
    throw BadInput("range '{}' has {} sizes and the limit is {}; take a larger step", text, count,
                   most_sizes);
  }
  std::vector<std::size_t> sizes;
  for (auto size = first; size <= last; size += step) sizes.push_back(size);
  return sizes;
}

}  // namespace

std::size_t parse_size(std::string_view text) {
  text = trim(text);
  if (text.starts_with('-')) throw BadInput("size '{}' is negative; give one above 0", text);
  const auto number = text.substr(0, text.find_first_not_of("0123456789."));
  const auto parts = split(number, '.');
  if (parts.size() > 2 || parts.front().empty() || parts.back().empty()) {
    throw BadInput("'{}' is not a size; write a number and a unit, as in 256MiB or 1.5GB", text);
  }
  const auto unit = unit_bytes(trim(text.substr(number.size())), text);
  const auto whole = to_number<std::size_t>(parts.front());
  const auto fraction = fraction_bytes(parts.size() == 2 ? parts.back() : "", unit, text);
  if (!whole || *whole > (largest_size - fraction) / unit) {
    throw BadInput("size '{}' is too large; the limit is {}", text, size_name(largest_size));
  }
  const auto bytes = *whole * unit + fraction;
  if (bytes == 0) throw BadInput("size '{}' is zero; give one above 0", text);
  return bytes;
}

std::vector<std::size_t> parse_sizes(std::string_view text) {
  std::vector<std::size_t> sizes;
  std::set<std::size_t> seen;
  for (const auto item : split(text, ',')) {
    for (const auto size : parse_range(item)) {
      if (seen.insert(size).second) sizes.push_back(size);
    }
    if (sizes.size() > most_sizes) {
      throw BadInput("the list has more than {} sizes; split it over several runs", most_sizes);
    }
  }
  return sizes;
}

std::vector<std::size_t> size_sweep(std::size_t first, std::size_t last, std::size_t factor) {
  std::vector<std::size_t> sizes;
  for (auto size = first; size <= last; size *= factor) sizes.push_back(size);
  return sizes;
}

std::string size_name(std::size_t bytes) {
  std::size_t unit = 0;
  for (; bytes != 0 && bytes % KiB == 0 && unit + 1 < binary_units.size(); ++unit) bytes /= KiB;
  return fmt::format("{}{}", bytes, binary_units.at(unit));
}

std::string format_size(std::size_t bytes) {
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; value >= KiB && unit + 1 < binary_units.size(); ++unit) value /= KiB;
  if (value >= 100) return fmt::format("{:.0f} {}", value, binary_units.at(unit));
  return fmt::format("{:.3g} {}", value, binary_units.at(unit));
}

}  // namespace bytepath

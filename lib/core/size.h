// Sizes in bytes. KB, MB, GB and TB are decimal; KiB to TiB and bare K, M, G and T are binary.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace bytepath {

inline constexpr std::size_t KiB = 1024;
inline constexpr std::size_t MiB = 1024 * KiB;
inline constexpr std::size_t GiB = 1024 * MiB;
inline constexpr std::size_t TiB = 1024 * GiB;

// Small enough that a size times any count of buffers still fits 64 bits.
inline constexpr std::size_t largest_size = 64 * TiB;
inline constexpr std::size_t most_sizes = 10'000;

// "4096", "1.5 GiB", "4mb". Throws BadInput unless that is a whole number of bytes above 0.
std::size_t parse_size(std::string_view text);

// A comma list of sizes, doubling ranges (4KiB..1GiB) and stepped ranges (2MB..32MB+2MB), in the
// order given and without repeats. Throws BadInput.
std::vector<std::size_t> parse_sizes(std::string_view text);

// first, first * factor, ... up to last.
std::vector<std::size_t> size_sweep(std::size_t first, std::size_t last, std::size_t factor);

// Exact, in the largest binary unit that divides it: "64MiB", "2079512B". For benchmark names.
std::string size_name(std::size_t bytes);

// Rounded, for people: "1.98 MiB".
std::string format_size(std::size_t bytes);

constexpr std::size_t round_up(std::size_t value, std::size_t unit) {
  return (value + unit - 1) / unit * unit;
}

}  // namespace bytepath

// The data that buffers hold. Each 64-bit word is a hash of its position and of the buffer's seed,
// so a block that is skipped, shifted, repeated or taken from another buffer is found. Numbers are
// small integers, so every sum is exact in any order, and results are compared bit for bit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "cpu/operands.h"

namespace bytepath {

enum class Elements { bits, doubles, floats };

// All calls take a piece of a buffer and the offset at which it lies, a multiple of 8.
class Pattern {
 public:
  // What a source holds.
  explicit Pattern(std::uint64_t seed, Elements elements = Elements::bits);

  // What the operation makes of such sources. A write takes `write_seed` instead.
  Pattern(Operation operation, const std::vector<Pattern>& sources, std::uint32_t write_seed = 0);

  void fill(std::span<std::byte> piece, std::size_t offset = 0) const;

  // Writes the complement, so that every single byte is wrong.
  void poison(std::span<std::byte> piece, std::size_t offset = 0) const;

  // Throws a Failure that names the buffer, the first bad offset and both values.
  void verify(std::span<const std::byte> piece, std::string_view buffer,
              std::size_t offset = 0) const;

  // The sum of its words (of 4 or 8 bytes, the last padded with zeros), as a read returns it.
  std::uint64_t checksum(Extent piece, std::size_t word_bytes = 8) const;

 private:
  template <class Visit>
  void for_each_block(Extent piece, Visit visit) const;
  void generate(std::uint64_t first_word, std::span<std::uint64_t> words) const;

  Operation operation_ = Operation::copy;
  Elements elements_ = Elements::bits;
  std::vector<std::uint64_t> keys_;
  std::uint32_t write_seed_ = 0;
};

// Throws a Failure unless `found` is what so many passes sum to.
void verify_checksum(std::uint64_t found, std::uint64_t one_pass, std::uint64_t passes,
                     std::string_view reader);

}  // namespace bytepath

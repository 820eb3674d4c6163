#include "gpu/contents.h"

#include <algorithm>

#include "core/size.h"

namespace bytepath::gpu {
namespace {

void for_each_piece(const Buffer& buffer, auto visit) {
  std::vector<std::byte> room(std::min(buffer.size(), 4 * MiB));
  for (std::size_t offset = 0; offset < buffer.size(); offset += room.size()) {
    visit(std::span(room).first(std::min(room.size(), buffer.size() - offset)), offset);
  }
}

}  // namespace

void fill(Buffer& buffer, const Pattern& pattern) {
  for_each_piece(buffer, [&](std::span<std::byte> piece, std::size_t offset) {
    pattern.fill(piece, offset);
    buffer.write(offset, piece);
  });
}

void poison(Buffer& buffer, const Pattern& pattern) {
  for_each_piece(buffer, [&](std::span<std::byte> piece, std::size_t offset) {
    pattern.poison(piece, offset);
    buffer.write(offset, piece);
  });
}

void verify(const Buffer& buffer, const Pattern& pattern, std::string_view name) {
  for_each_piece(buffer, [&](std::span<std::byte> piece, std::size_t offset) {
    buffer.read(offset, piece);
    pattern.verify(piece, name, offset);
  });
}

}  // namespace bytepath::gpu

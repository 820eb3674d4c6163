#include "transfer/contents.h"

#include <algorithm>

#include "core/size.h"
#include "topology/cpu_choice.h"

namespace bytepath {
namespace {

constexpr std::size_t most_fillers = 16;
constexpr std::size_t staging_bytes = 8 * MiB;
constexpr std::size_t worth_sharing = 1 * MiB;

}  // namespace

Contents::Contents(const Machine& machine)
    : team_(choose_cpus(machine, std::min(most_fillers, thread_limit(machine)))) {}

void Contents::fill(Storage& storage, std::size_t bytes, const Pattern& pattern) {
  visit(storage, bytes, Access::write,
        [&](auto piece, auto offset) { pattern.fill(piece, offset); });
}

void Contents::poison(Storage& storage, std::size_t bytes, const Pattern& pattern) {
  visit(storage, bytes, Access::write,
        [&](auto piece, auto offset) { pattern.poison(piece, offset); });
}

void Contents::verify(Storage& storage, std::size_t bytes, const Pattern& pattern,
                      const std::string& name) {
  visit(storage, bytes, Access::read,
        [&](auto piece, auto offset) { pattern.verify(piece, name, offset); });
}

void Contents::visit(Storage& storage, std::size_t bytes, Access access, const Visit& action) {
  if (storage.cpu_accessible()) return share_out({storage.data(), bytes}, 0, action);
  for (std::size_t offset = 0; offset < bytes; offset += staging_bytes) {
    staging_.resize(std::min(staging_bytes, bytes - offset));
    if (access == Access::read) storage.read(offset, staging_);
    share_out(staging_, offset, action);
    if (access == Access::write) storage.write(offset, staging_);
  }
}

void Contents::share_out(std::span<std::byte> bytes, std::size_t offset, const Visit& action) {
  if (bytes.size() <= worth_sharing) return action(bytes, offset);
  team_.run([&](std::size_t member) {
    const auto part = part_of(bytes.size(), member, team_.size());
    action(bytes.subspan(part.offset, part.bytes), offset + part.offset);
  });
}

}  // namespace bytepath

// Fills, poisons and verifies buffers of any kind, on several threads.
#pragma once

#include <functional>
#include <string>

#include "cpu/thread_team.h"
#include "memory/pattern.h"
#include "transfer/back_end.h"

namespace bytepath {

class Contents {
 public:
  explicit Contents(const Machine& machine);

  void fill(Storage& storage, std::size_t bytes, const Pattern& pattern);
  void poison(Storage& storage, std::size_t bytes, const Pattern& pattern);
  void verify(Storage& storage, std::size_t bytes, const Pattern& pattern, const std::string& name);

 private:
  enum class Access { read, write };
  using Visit = std::function<void(std::span<std::byte> piece, std::size_t offset)>;

  void visit(Storage& storage, std::size_t bytes, Access access, const Visit& action);
  void share_out(std::span<std::byte> bytes, std::size_t offset, const Visit& action);

  ThreadTeam team_;
  std::vector<std::byte> staging_;
};

}  // namespace bytepath

#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace bytepath {

// The program that is watched. It has our standard streams to itself, and is never left behind.
class WatchedCommand {
 public:
  // Where it cannot start, says why and has ended at once with a shell's 127 or 126.
  explicit WatchedCommand(std::vector<std::string> words);
  WatchedCommand(const WatchedCommand&) = delete;
  WatchedCommand& operator=(const WatchedCommand&) = delete;
  ~WatchedCommand();

  bool started() const { return id_ != 0; }

  // Once it has ended: its exit status, or 128 + the signal that ended it.
  std::optional<int> status();

 private:
  pid_t id_ = 0;
  std::optional<int> status_;
};

}  // namespace bytepath

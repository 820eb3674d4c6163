#pragma once

#include <string>
#include <vector>

#include "tools/bytepath/watch/line_file.h"

namespace bytepath {

struct ScreenSize {
  int columns = 80;
  int rows = 24;
};

// The terminal's alternate screen, for as long as this lives.
class Screen {
 public:
  // Whether standard output is a terminal that can be redrawn, and we are its foreground job.
  static bool is_available();

  Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  static ScreenSize size();
  void draw(const std::vector<std::string>& lines);

  // After Ctrl-Z, gives the terminal back until the job is continued.
  void suspend_if_asked();

 private:
  void send(std::string_view text);

  LineFile output_{"-"};
};

}  // namespace bytepath

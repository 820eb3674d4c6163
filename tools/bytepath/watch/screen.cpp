#include "tools/bytepath/watch/screen.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "core/error.h"
#include "core/text.h"
#include "tools/bytepath/watch/signals.h"

namespace bytepath {
namespace {

// The alternate screen, and no cursor.
constexpr std::string_view enter = "\x1b[?1049h\x1b[?25l";
constexpr std::string_view leave = "\x1b[?25h\x1b[?1049l";

}  // namespace

bool Screen::is_available() {
  const char* terminal = std::getenv("TERM");
  return tcgetpgrp(STDOUT_FILENO) == getpgrp() && terminal != nullptr &&
         std::string_view(terminal) != "dumb";
}

Screen::Screen() {
  take_suspend_request();
  send(enter);
}

Screen::~Screen() { send(leave); }

ScreenSize Screen::size() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return {};
  return {size.ws_col, size.ws_row};
}

// Overwrites, and clears only what is left over, so that nothing flickers.
void Screen::draw(const std::vector<std::string>& lines) {
  if (is_available()) send("\x1b[H" + join(lines, "\x1b[K\n") + "\x1b[J");
}

void Screen::suspend_if_asked() {
  if (!take_suspend_request()) return;
  send(leave);
  std::raise(SIGSTOP);
  if (is_available()) send(enter);
}

// A terminal that has hung up is no fault of the watch, whose recordings must still be finished.
void Screen::send(std::string_view text) {
  try {
    output_.write(text);
  } catch (const Failure&) {
    return;
  }
}

}  // namespace bytepath

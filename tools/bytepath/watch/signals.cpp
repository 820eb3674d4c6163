#include "tools/bytepath/watch/signals.h"

#include <poll.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <csignal>

namespace bytepath {
namespace {

std::atomic<pid_t> command_id{0};
std::atomic<int> stopped_by{0};
std::atomic<bool> suspend_requested{false};
std::atomic<bool> woken{false};

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  woken = true;
  if (signal == SIGTSTP) suspend_requested = true;
  if (signal == SIGTSTP || signal == SIGCHLD || signal == SIGWINCH) return;
  if (command_id == 0) {
    stopped_by = signal;
  } else if (info->si_code != SI_KERNEL || signal == SIGHUP) {
    // The terminal's keys have reached the command already.
    const int saved = errno;
    kill(command_id, signal);
    errno = saved;
  }
}

// A signal that is ignored, as under nohup or in a background job, stays so for the command too.
void catch_unless_ignored(int signal, int flags) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return;
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | flags;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void catch_signals() {
  // Ignored, it would take the command's status with it.
  std::signal(SIGCHLD, SIG_DFL);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) catch_unless_ignored(signal, 0);
  for (const int signal : {SIGCHLD, SIGWINCH}) catch_unless_ignored(signal, SA_RESTART);
}

void pass_signals_to(pid_t command) {
  command_id = command;
  if (command != 0 && stopped_by != 0) kill(command, stopped_by.exchange(0));
}

int stop_signal() { return stopped_by; }

bool take_suspend_request() {
  catch_unless_ignored(SIGTSTP, SA_RESTART);
  return suspend_requested.exchange(false);
}

void sleep_or_wake(double seconds) {
  double whole = 0;
  const double fraction = std::modf(std::max(seconds, 0.0), &whole);
  const timespec timeout{static_cast<time_t>(whole), static_cast<long>(fraction * 1e9)};
  // Blocked from the check until the sleep begins, so that none slips in between.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  if (!woken) ppoll(nullptr, 0, &timeout, &before);
  woken = false;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace bytepath

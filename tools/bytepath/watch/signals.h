// A watch ends in good order, so signals only leave a note and end its sleep.
#pragma once

#include <sys/types.h>

namespace bytepath {

void catch_signals();

// From now on, a request to stop is the command's to answer, and the watch ends when it does.
void pass_signals_to(pid_t command);

// The signal that asked the watch to stop, or 0.
int stop_signal();

// Whether Ctrl-Z was pressed since the last call. Until the first call it suspends as usual.
bool take_suspend_request();

// Returns early after any signal since the last call: a stop, a child's end, a resized terminal.
void sleep_or_wake(double seconds);

}  // namespace bytepath

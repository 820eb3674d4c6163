#include "tools/bytepath/watch/line_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "core/error.h"
#include "tools/bytepath/watch/signals.h"

namespace bytepath {

LineFile::LineFile(const std::string& path)
    : path_(path == "-" ? "standard output" : path),
      descriptor_(path == "-"
                      ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                      : open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) {
    throw BadInput("cannot write '{}': {}; name another file", path_, system_message(errno));
  }
}

LineFile::~LineFile() { close(descriptor_); }

bool LineFile::write(std::string_view lines) {
  for (std::size_t done = 0; done < lines.size();) {
    const auto written = ::write(descriptor_, lines.data() + done, lines.size() - done);
    const int code = errno;
    if (written >= 0) {
      done += written;
      // A pipe that nobody reads must not outlast an interrupt.
      if (done < lines.size() && stop_signal() != 0) return false;
    } else if (code == EPIPE || (code == EINTR && stop_signal() != 0)) {
      return false;
    } else if (code != EINTR) {
      if (done > 0) {
        const auto start = lseek(descriptor_, -static_cast<off_t>(done), SEEK_CUR);
        [[maybe_unused]] const int fails_on_pipes = ftruncate(descriptor_, start);
      }
      throw Failure("cannot write '{}': {}; free some space or name another file", path_,
                    system_message(code));
    }
  }
  return true;
}

}  // namespace bytepath

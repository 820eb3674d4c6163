#pragma once

#include <string>
#include <string_view>

namespace bytepath {

// Writes whole lines at once, with no buffer, so that a file is sound however the watch ends.
class LineFile {
 public:
  // Empties the file; "-" is standard output. Throws BadInput.
  explicit LineFile(const std::string& path);
  LineFile(const LineFile&) = delete;
  LineFile& operator=(const LineFile&) = delete;
  ~LineFile();

  // False if the reader has gone, or a signal ended the wait for it. Where the disk fills up, takes
  // back what it wrote of these lines and throws Failure.
  bool write(std::string_view lines);

 private:
  std::string path_;
  int descriptor_;
};

}  // namespace bytepath

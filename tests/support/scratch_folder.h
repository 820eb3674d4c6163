#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace bytepath {

// A temporary folder, in which tests write files such as a sysfs tree.
class ScratchFolder {
 public:
  ScratchFolder() : path_(testing::TempDir() + "bytepath XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

  void write(const std::string& name, const std::string& contents) const {
    std::ofstream(with_folders(name), std::ios::binary) << contents;
  }
  void link(const std::string& name, const std::string& target) const {
    std::filesystem::create_symlink(*this / target, with_folders(name));
  }

 private:
  std::filesystem::path with_folders(const std::string& name) const {
    std::filesystem::path file = *this / name;
    std::filesystem::create_directories(file.parent_path());
    return file;
  }

  std::string path_;
};

}  // namespace bytepath

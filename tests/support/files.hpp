// Files for tests: a scratch folder, and the outside recordings.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace pendula::test {

/// A fresh folder, removed with its content at the end of the scope.
class Scratch {
 public:
  Scratch() {
    std::string name = (std::filesystem::temp_directory_path() / "pendula-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
    path_ = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

  std::filesystem::path write(const std::string& name, std::string_view bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

/// The folder of outside recordings; empty where there is none.
inline std::filesystem::path recordings() {
  const char* folder = std::getenv("PENDULA_RECORDINGS");
  return folder == nullptr ? "" : folder;
}

}  // namespace pendula::test

#define PENDULA_NEEDS_RECORDINGS()         \
  if (pendula::test::recordings().empty()) \
  GTEST_SKIP() << "set PENDULA_RECORDINGS to the folder of measured recordings"

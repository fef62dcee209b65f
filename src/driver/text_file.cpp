#include "driver/text_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "driver/checksum.hpp"
#include "pendula/error.hpp"

namespace pendula::driver {

void write_text_file(const std::filesystem::path& path, std::string_view text) {
  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  const std::filesystem::path draft = path.string() + ".tmp";
  std::ofstream file(draft, std::ios::binary);
  if (!file) {
    throw InputError(fmt::format("{}: cannot be written: {}", path.string(),
                                 error ? error.message() : std::strerror(errno)));
  }
  file << text;
  file.close();
  if (!file) {
    const std::string reason = std::strerror(errno);
    std::filesystem::remove(draft, error);
    throw std::runtime_error(fmt::format("{}: cannot be written: {}", path.string(), reason));
  }
  std::filesystem::rename(draft, path);
}

void check_no_loss(const std::filesystem::path& path, std::string_view text) {
  std::error_code absent;
  if (!std::filesystem::exists(path, absent) || sha256_of_path(path) == sha256(text)) return;
  throw InputError(fmt::format(
      "{} exists, with other content; replace it with --force, or choose another place with --out",
      path.string()));
}

}  // namespace pendula::driver

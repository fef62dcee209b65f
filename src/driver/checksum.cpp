#include "driver/checksum.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <fstream>
#include <memory>
#include <set>
#include <sstream>
#include <stdexcept>

namespace pendula::driver {
namespace {

std::string sha256_of_stream(std::istream&& stream) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const auto check = [](int status) {
    if (status != 1) throw std::runtime_error("OpenSSL cannot compute SHA-256");
  };
  check(hash ? EVP_DigestInit_ex(hash.get(), EVP_sha256(), nullptr) : 0);
  std::array<char, 1 << 14> buffer{};
  while (stream.read(buffer.data(), buffer.size()).gcount() > 0) {
    check(EVP_DigestUpdate(hash.get(), buffer.data(), stream.gcount()));
  }
  std::array<unsigned char, 32> digest{};
  check(EVP_DigestFinal_ex(hash.get(), digest.data(), nullptr));
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace

std::string sha256(std::string bytes) {
  return sha256_of_stream(std::istringstream(std::move(bytes)));
}

std::string sha256_of_path(const std::filesystem::path& path) {
  if (!std::filesystem::is_directory(path))
    return sha256_of_stream(std::ifstream(path, std::ios::binary));
  std::set<std::string> lines;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    if (!entry.is_regular_file()) continue;
    lines.insert(fmt::format("{} {}", entry.path().filename().string(), sha256_of_path(entry)));
  }
  return sha256(fmt::to_string(fmt::join(lines, "\n")));
}

}  // namespace pendula::driver

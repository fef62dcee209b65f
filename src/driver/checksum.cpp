#include "driver/checksum.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <set>
#include <vector>

namespace pendula::driver {
namespace {

/// FIPS 180-4 takes its constants from the fractional parts of roots of the first primes.
template <std::size_t count>
std::array<std::uint32_t, count> root_fractions(double power) {
  std::array<std::uint32_t, count> fractions{};
  for (std::size_t found = 0, candidate = 2; found < count; ++candidate) {
    std::size_t divisor = 2;
    while (candidate % divisor != 0) ++divisor;
    if (divisor < candidate) continue;
    const double root = std::pow(static_cast<double>(candidate), power);
    fractions[found++] = static_cast<std::uint32_t>(std::ldexp(root - std::floor(root), 32));
  }
  return fractions;
}

class Sha256 {
 public:
  static constexpr std::size_t block = 64;

  void add(std::string_view bytes) {
    length_ += bytes.size();
    pending_ += bytes;
    std::size_t done = 0;
    for (; done + block <= pending_.size(); done += block) compress(pending_.data() + done);
    pending_.erase(0, done);
  }

  std::string finish() {
    const std::uint64_t bits = 8 * length_;
    std::string padding = "\x80";
    padding.append((2 * block - 9 - pending_.size()) % block, '\0');
    for (int shift = 56; shift >= 0; shift -= 8) padding += static_cast<char>(bits >> shift);
    add(padding);
    return fmt::format("{:08x}", fmt::join(state_, ""));
  }

 private:
  void compress(const char* bytes) {
    using std::rotr;
    static const std::array<std::uint32_t, 64> constants = root_fractions<64>(1.0 / 3);
    std::array<std::uint32_t, 64> w{};
    for (std::size_t i = 0; i < block; ++i) {
      w[i / 4] = w[i / 4] << 8 | static_cast<unsigned char>(bytes[i]);
    }
    for (std::size_t i = 16; i < w.size(); ++i) {
      w[i] = w[i - 16] + (rotr(w[i - 15], 7) ^ rotr(w[i - 15], 18) ^ (w[i - 15] >> 3)) + w[i - 7] +
             (rotr(w[i - 2], 17) ^ rotr(w[i - 2], 19) ^ (w[i - 2] >> 10));
    }
    std::array<std::uint32_t, 8> working = state_;
    for (std::size_t i = 0; i < w.size(); ++i) {
      const auto [a, b, c, d, e, f, g, h] = working;
      const std::uint32_t t1 =
          h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + w[i];
      const std::uint32_t t2 =
          (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      working = {t1 + t2, a, b, c, d + t1, e, f, g};
    }
    for (std::size_t i = 0; i < state_.size(); ++i) state_[i] += working[i];
  }

  std::array<std::uint32_t, 8> state_ = root_fractions<8>(0.5);
  std::string pending_;
  std::uint64_t length_ = 0;
};

std::string sha256_of_file(const std::filesystem::path& path) {
  Sha256 hash;
  std::ifstream file(path, std::ios::binary);
  std::vector<char> buffer(1 << 16);
  while (file.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
    hash.add({buffer.data(), static_cast<std::size_t>(file.gcount())});
  }
  return hash.finish();
}

}  // namespace

std::string sha256(std::string_view bytes) {
  Sha256 hash;
  hash.add(bytes);
  return hash.finish();
}

std::string sha256_of_path(const std::filesystem::path& path) {
  if (!std::filesystem::is_directory(path)) return sha256_of_file(path);
  std::set<std::string> lines;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    if (!entry.is_regular_file()) continue;
    lines.insert(fmt::format("{} {}", entry.path().filename().string(), sha256_of_file(entry)));
  }
  return sha256(fmt::to_string(fmt::join(lines, "\n")));
}

}  // namespace pendula::driver

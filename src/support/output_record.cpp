#include "support/output_record.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <thread>

#include "support/crc.hpp"
#include "support/refusal.hpp"

namespace pendula::support {
namespace {

/// Long enough for a killed job's processes to end, and for a short command to finish.
constexpr std::chrono::seconds lock_patience{5};

/// The first line vouches for the rest.
std::string record_heading(std::string_view body) {
  return fmt::format("# Written by Pendula, to tell its own files from yours. {}\n",
                     crc_of_text(body).text());
}

}  // namespace

std::filesystem::path OutputRecord::path_for(const std::filesystem::path& output) {
  return output.parent_path() / fmt::format(".{}.record", output.filename().native());
}

OutputRecord::OutputRecord(const std::filesystem::path& output) : path_(path_for(output)) {
  const auto deadline = std::chrono::steady_clock::now() + lock_patience;
  while (!try_to_lock()) {
    if (std::chrono::steady_clock::now() > deadline) {
      refuse(
          "{}: another pendula is still working on this file. Wait until it ends, or "
          "choose another folder with --out",
          output.native());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

bool OutputRecord::try_to_lock() {
  descriptor_ = ::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (descriptor_ < 0) refuse("{}: cannot be written: {}", path_.native(), std::strerror(errno));
  // Lustre and NFS may offer no locks at all, and the command then goes on without one.
  const bool taken = ::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  struct stat status {};
  const bool removed = ::fstat(descriptor_, &status) == 0 && status.st_nlink == 0;
  if (taken || removed) ::close(descriptor_);
  return !taken && !removed;
}

OutputRecord::~OutputRecord() {
  if (::lseek(descriptor_, 0, SEEK_END) == 0) ::unlink(path_.c_str());
  ::close(descriptor_);
}

std::optional<OutputRecord::Entries> OutputRecord::read() const {
  const std::string text = (std::ostringstream() << std::ifstream(path_).rdbuf()).str();
  const std::string body = text.substr(text.find('\n') + 1);
  if (!text.empty() && text != record_heading(body) + body) return std::nullopt;
  Entries entries;
  std::istringstream lines(body);
  std::string name, checksum;
  for (Origin origin; lines >> std::quoted(name) >> checksum >> std::quoted(origin.source) >>
                      std::quoted(origin.variant);) {
    entries[{name, checksum}] = origin;
  }
  return entries;
}

void OutputRecord::write(const Entries& entries) const {
  std::ostringstream body;
  for (const auto& [file, origin] : entries) {
    body << std::quoted(file.first) << ' ' << file.second << ' ' << std::quoted(origin.source)
         << ' ' << std::quoted(origin.variant) << '\n';
  }
  // In place, since the lock belongs to this very file. A torn record loses only the proof.
  const std::string text = record_heading(body.str()) + body.str();
  errno = ENOSPC;  // the cause of a short write
  if (::pwrite(descriptor_, text.data(), text.size(), 0) != std::ssize(text) ||
      ::ftruncate(descriptor_, std::ssize(text)) != 0 || ::fsync(descriptor_) != 0) {
    throw std::system_error(errno, std::generic_category(), path_.native() + ": cannot write it");
  }
}

}  // namespace pendula::support

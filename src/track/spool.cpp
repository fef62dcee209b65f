#include "track/spool.hpp"

#include <cerrno>
#include <system_error>

namespace pendula::track {
namespace {

struct SpoolHeader {
  double time = 0;
  std::size_t blobs = 0;
};

void check_spool(bool succeeded) {
  if (!succeeded) {
    throw std::system_error(errno, std::generic_category(), "cannot use a temporary file");
  }
}

}  // namespace

Spool::Spool() : file_(std::tmpfile()) { check_spool(file_ != nullptr); }

void Spool::append(const Sighting& sighting) {
  const SpoolHeader header{sighting.time, sighting.blobs.size()};
  check_spool(std::fwrite(&header, sizeof header, 1, file_.get()) == 1);
  if (header.blobs == 0) return;
  check_spool(std::fwrite(sighting.blobs.data(), sizeof(Blob), header.blobs, file_.get()) ==
              header.blobs);
}

void Spool::rewind() { check_spool(std::fseek(file_.get(), 0, SEEK_SET) == 0); }

bool Spool::read(Sighting& sighting) {
  SpoolHeader header;
  if (std::fread(&header, sizeof header, 1, file_.get()) != 1) return false;
  sighting.time = header.time;
  sighting.blobs.resize(header.blobs);
  check_spool(header.blobs == 0 || std::fread(sighting.blobs.data(), sizeof(Blob), header.blobs,
                                              file_.get()) == header.blobs);
  return true;
}

}  // namespace pendula::track

// HDF5 files, groups and datasets that close themselves and throw their errors. Any thread may call
// them: the calls take turns.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/crc.hpp"

namespace pendula::h5 {

/// A damaged file, a missing name, a full disk. The message names the file and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// For a library that calls HDF5 itself, as matio does, to take its turn too.
std::recursive_mutex& library_mutex();

/// The length of each dimension; empty for a scalar.
using Shape = std::vector<std::size_t>;

/// An HDF5 identifier, which is closed with its last copy.
class Handle {
 public:
  explicit Handle(std::int64_t id = -1);

  std::int64_t id() const { return *id_; }

 private:
  std::shared_ptr<const std::int64_t> id_;
};

/// What carries attributes.
class Object {
 public:
  Object(Handle handle, std::string file) : handle_(std::move(handle)), file_(std::move(file)) {}

  /// Each name can be set once.
  void set_number(const std::string& name, double value) const;
  void set_integer(const std::string& name, std::int64_t value) const;
  void set_text(const std::string& name, const std::string& value) const;

  bool has_attribute(const std::string& name) const;
  double number(const std::string& name) const;
  std::int64_t integer(const std::string& name) const;
  std::string text(const std::string& name) const;

 protected:
  std::int64_t id() const { return handle_.id(); }

  Handle handle_;
  std::string file_;  ///< for messages
};

/// Elements are numbered in row-major order.
class Dataset : public Object {
 public:
  using Object::Object;

  Shape shape() const;
  std::size_t size() const;
  bool is_numeric() const;

  /// Integers and floats of any width, as doubles.
  std::vector<double> read() const;
  void read(std::size_t first, std::span<double> values) const;
  std::vector<std::string> read_texts() const;

  /// The numeric members of a table of records; empty for any other dataset.
  std::vector<std::string> fields() const;
  std::vector<double> read_field(const std::string& name) const;  ///< one of fields()

  void write(std::size_t first, std::span<const double> values) const;
  /// Where an element lies in the file, for a dataset from create_dataset().
  std::uint64_t address(std::size_t element) const;

  /// Makes this dataset the coordinate of a named dimension, as netCDF and xarray know them.
  /// Naming a table's other `columns` here is several times as fast as attach_scales().
  void make_scale(const std::string& name, std::span<const Dataset> columns = {}) const;
  void attach_scales(const std::vector<Dataset>& scales) const;  ///< one for each dimension
};

/// A name may be a path, such as "sweep/objective".
class Group : public Object {
 public:
  using Object::Object;

  bool has(const std::string& name) const;
  bool is_dataset(const std::string& name) const;
  Group group(const std::string& name) const;
  Dataset dataset(const std::string& name) const;

  /// The members, in the order of their creation if the file records it, and else by name.
  std::vector<std::string> names() const;
  /// The path from here to every dataset below. Links to other files are not followed.
  std::vector<std::string> dataset_paths() const;
  std::vector<std::string> external_links() const;

  Group create_group(const std::string& name) const;
  /// Doubles, to be written piece by piece. What is never written is undefined.
  Dataset create_dataset(const std::string& name, const Shape& shape) const;
  Dataset write(const std::string& name, std::span<const double> values) const;
  Dataset write_texts(const std::string& name, const std::vector<std::string>& texts) const;
};

/// The root group of a file, to read. It takes no lock, which Lustre and NFS may refuse.
Group open(const std::filesystem::path& path);

/// Throws Error unless a file from Draft::commit_with_checksum() is still whole. It reads every
/// byte, and must come before open(): HDF5 may crash on damage. Any other file passes.
void verify(const std::filesystem::path& path);

/// A new file, written under a temporary name that ends in ".partial". It takes its own name only
/// when whole and on the disk; without commit(), it is removed.
class Draft : public Group {
 public:
  explicit Draft(const std::filesystem::path& path);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  /// Flushes, syncs and renames. Throws Error if anything failed to reach the disk. Groups and
  /// datasets that are still open can no longer be used.
  void commit();

  /// The same, after appending a checksum of the whole file, for verify(). Returns the checksum of
  /// the file as it then is. If the `known` ranges were written into `body` instead, all else is
  /// copied around them: `body` is then the whole file, and the caller renames it.
  support::Crc commit_with_checksum(const std::filesystem::path& body = {},
                                    const support::Checksums& known = {});

 private:
  void close();

  std::filesystem::path path_;
  std::filesystem::path temporary_;
};

}  // namespace pendula::h5

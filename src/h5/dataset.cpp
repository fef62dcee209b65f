#include <hdf5_hl.h>

#include <algorithm>
#include <limits>

#include "h5/library.hpp"

namespace pendula::h5 {
namespace {

bool is_number(H5T_class_t kind) { return kind == H5T_INTEGER || kind == H5T_FLOAT; }

/// Covers `count` consecutive elements with the fewest boxes, and calls
/// `transfer(memory space, file space, elements before the box)` for each.
template <class Transfer>
void for_each_box(const Access& access, const Shape& shape, std::size_t size, std::size_t first,
                  std::size_t count, const Transfer& transfer) {
  if (first > size || count > size - first) access.fail("the elements lie beyond its end");
  const Handle file_space = access.space(shape);
  if (count == size && count > 0) {
    access.check(transfer(file_space.id(), file_space.id(), 0));
    return;
  }
  for (std::size_t done = 0; done < count;) {
    std::vector<hsize_t> start(shape.size());
    Shape extent(shape.size(), 1);
    std::size_t rest = first + done;
    std::size_t elements = 1;
    bool whole = true;  // the box spans every faster dimension
    for (std::size_t d = shape.size(); d-- > 0; rest /= shape[d]) {
      start[d] = rest % shape[d];
      if (!whole) continue;
      extent[d] = std::min<std::size_t>(shape[d] - start[d], (count - done) / elements);
      elements *= extent[d];
      whole = extent[d] == shape[d];
    }
    const std::vector<hsize_t> lengths(extent.begin(), extent.end());
    access.check(H5Sselect_hyperslab(file_space.id(), H5S_SELECT_SET, start.data(), nullptr,
                                     lengths.data(), nullptr));
    access.check(transfer(access.space(extent).id(), file_space.id(), done));
    done += elements;
  }
}

}  // namespace

Shape Dataset::shape() const {
  const Access access(file_, "read a dataset's shape");
  const Handle space = access.own(H5Dget_space(id()));
  if (H5Sget_simple_extent_type(space.id()) == H5S_NULL) return {0};
  std::vector<hsize_t> lengths(access.check(H5Sget_simple_extent_ndims(space.id())));
  access.check(H5Sget_simple_extent_dims(space.id(), lengths.data(), nullptr));
  return {lengths.begin(), lengths.end()};
}

std::size_t Dataset::size() const {
  const Access access(file_, "read a dataset's shape");
  constexpr std::size_t most = std::numeric_limits<std::size_t>::max() / 64;
  std::size_t count = 1;
  for (const std::size_t length : shape()) {
    if (length != 0 && count > most / length) access.fail("it is impossibly large");
    count *= length;
  }
  return count;
}

bool Dataset::is_numeric() const {
  const Access access(file_, "read a dataset's type");
  return is_number(H5Tget_class(access.own(H5Dget_type(id())).id()));
}

std::vector<double> Dataset::read() const {
  std::vector<double> values(size());
  read(0, values);
  return values;
}

void Dataset::read(std::size_t first, std::span<double> values) const {
  const Access access(file_, "read numbers");
  for_each_box(access, shape(), size(), first, values.size(),
               [&](hid_t memory, hid_t file, std::size_t done) {
                 return H5Dread(id(), H5T_NATIVE_DOUBLE, memory, file, H5P_DEFAULT, &values[done]);
               });
}

void Dataset::write(std::size_t first, std::span<const double> values) const {
  const Access access(file_, "write numbers");
  for_each_box(access, shape(), size(), first, values.size(),
               [&](hid_t memory, hid_t file, std::size_t done) {
                 return H5Dwrite(id(), H5T_NATIVE_DOUBLE, memory, file, H5P_DEFAULT, &values[done]);
               });
}

std::uint64_t Dataset::address(std::size_t element) const {
  const Access access(file_, "locate numbers");
  const haddr_t first = H5Dget_offset(id());
  if (first == HADDR_UNDEF) access.fail("they have no single place in the file");
  return first + element * sizeof(double);
}

std::vector<std::string> Dataset::read_texts() const {
  const Access access(file_, "read text");
  return read_strings(access, access.own(H5Dget_type(id())), size(), [&](hid_t type, void* buffer) {
    return H5Dread(id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer);
  });
}

std::vector<std::string> Dataset::fields() const {
  const Access access(file_, "read a dataset's type");
  const Handle type = access.own(H5Dget_type(id()));
  std::vector<std::string> names;
  if (H5Tget_class(type.id()) != H5T_COMPOUND) return names;
  const unsigned members = access.check(H5Tget_nmembers(type.id()));
  for (unsigned member = 0; member < members; ++member) {
    if (!is_number(H5Tget_member_class(type.id(), member))) continue;
    char* const name = H5Tget_member_name(type.id(), member);
    if (name == nullptr) access.fail("a field has no name");
    names.emplace_back(name);
    H5free_memory(name);
  }
  return names;
}

std::vector<double> Dataset::read_field(const std::string& name) const {
  const Access access(file_, "read the field", name);
  const Handle record = access.own(H5Tcreate(H5T_COMPOUND, sizeof(double)));
  access.check(H5Tinsert(record.id(), name.c_str(), 0, H5T_NATIVE_DOUBLE));
  std::vector<double> values(size());
  if (values.empty()) return values;
  access.check(H5Dread(id(), record.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

/// For the columns it writes the two attributes of HDF5's specification of dimension scales.
/// H5DSattach_scale() would read, delete and rewrite the scale's for every column.
void Dataset::make_scale(const std::string& name, std::span<const Dataset> columns) const {
  const Access access(file_, "name the dimension", name);
  access.check(H5DSset_scale(id(), name.c_str()));
  if (columns.empty()) return;
  struct User {
    hobj_ref_t dataset = 0;
    int dimension = 0;
    int padding = 0;
  };
  hobj_ref_t scale = 0;
  access.check(H5Rcreate(&scale, id(), ".", H5R_OBJECT, -1));
  const hvl_t scales{1, &scale};
  const Handle list_type = access.own(H5Tvlen_create(H5T_STD_REF_OBJ));
  std::vector<User> users;
  for (const Dataset& column : columns) {
    access.check(H5Rcreate(&users.emplace_back().dataset, column.id(), ".", H5R_OBJECT, -1));
    access.write_attribute(column.id(), DIMENSION_LIST, list_type.id(), &scales, {1});
  }
  const Handle user_type = access.own(H5Tcreate(H5T_COMPOUND, sizeof(User)));
  access.check(H5Tinsert(user_type.id(), "dataset", offsetof(User, dataset), H5T_STD_REF_OBJ));
  access.check(H5Tinsert(user_type.id(), "dimension", offsetof(User, dimension), H5T_NATIVE_INT));
  access.write_attribute(id(), REFERENCE_LIST, user_type.id(), users.data(), {users.size()});
}

void Dataset::attach_scales(const std::vector<Dataset>& scales) const {
  const Access access(file_, "label a dimension");
  for (unsigned i = 0; i < scales.size(); ++i)
    access.check(H5DSattach_scale(id(), scales[i].id(), i));
}

}  // namespace pendula::h5

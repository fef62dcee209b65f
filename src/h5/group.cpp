#include <hdf5_hl.h>

#include <algorithm>

#include "h5/library.hpp"

namespace pendula::h5 {
namespace {

template <H5L_type_t Type>
herr_t collect_links(hid_t, const char* name, const H5L_info_t* link, void* names) {
  if (link->type == Type) static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

template <H5L_type_t Type>
std::vector<std::string> links_below(const Access& access, hid_t group) {
  std::vector<std::string> paths;
  access.check(H5Lvisit(group, H5_INDEX_NAME, H5_ITER_INC, collect_links<Type>, &paths));
  return paths;
}

/// Without times in its objects, a file's bytes depend on its content alone.
hid_t timeless(const Access& access, hid_t list_class) {
  const hid_t list = access.check(H5Pcreate(list_class));
  access.check(H5Pset_obj_track_times(list, false));
  return list;
}

// A result may hold a million objects, so their property lists are made once, and kept.

hid_t group_creation(const Access& access) {
  const hid_t list = timeless(access, H5P_GROUP_CREATE);
  access.check(H5Pset_link_creation_order(list, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  return list;
}

/// By default HDF5 clears a megabyte to convert even one string.
hid_t text_transfer(const Access& access) {
  const hid_t list = access.check(H5Pcreate(H5P_DATASET_XFER));
  access.check(H5Pset_buffer(list, 1 << 14, nullptr, nullptr));
  return list;
}

Handle new_dataset(const Access& access, hid_t group, const std::string& name, hid_t type,
                   const Shape& shape) {
  static const hid_t creation = timeless(access, H5P_DATASET_CREATE);
  access.check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));  // which gives it an address
  return access.own(H5Dcreate2(group, name.c_str(), type, access.space(shape).id(), H5P_DEFAULT,
                               creation, H5P_DEFAULT));
}

}  // namespace

bool Group::has(const std::string& name) const {
  const Access access(file_, "look for", name);
  return access.check(H5LTpath_valid(id(), name.c_str(), false)) > 0;
}

bool Group::is_dataset(const std::string& name) const {
  const Access access(file_, "open", name);
  return H5Iget_type(access.own(H5Oopen(id(), name.c_str(), H5P_DEFAULT)).id()) == H5I_DATASET;
}

Group Group::group(const std::string& name) const {
  const Access access(file_, "open the group", name);
  return {access.own(H5Gopen2(id(), name.c_str(), H5P_DEFAULT)), file_};
}

Dataset Group::dataset(const std::string& name) const {
  const Access access(file_, "open the dataset", name);
  return {access.own(H5Dopen2(id(), name.c_str(), H5P_DEFAULT)), file_};
}

std::vector<std::string> Group::names() const {
  const Access access(file_, "list a group");
  const Handle self = access.own(H5Gopen2(id(), ".", H5P_DEFAULT));
  unsigned order = 0;
  access.check(H5Pget_link_creation_order(access.own(H5Gget_create_plist(self.id())).id(), &order));
  std::vector<std::string> found;
  access.check(H5Literate(self.id(), order != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC,
                          nullptr, collect_links<H5L_TYPE_HARD>, &found));
  return found;
}

std::vector<std::string> Group::dataset_paths() const {
  std::vector<std::string> paths = links_below<H5L_TYPE_HARD>({file_, "list the datasets"}, id());
  std::erase_if(paths, [&](const std::string& path) { return !is_dataset(path); });
  return paths;
}

std::vector<std::string> Group::external_links() const {
  return links_below<H5L_TYPE_EXTERNAL>({file_, "list the links"}, id());
}

Group Group::create_group(const std::string& name) const {
  const Access access(file_, "create the group", name);
  static const hid_t creation = group_creation(access);
  return {access.own(H5Gcreate2(id(), name.c_str(), H5P_DEFAULT, creation, H5P_DEFAULT)), file_};
}

Dataset Group::create_dataset(const std::string& name, const Shape& shape) const {
  const Access access(file_, "create the dataset", name);
  return {new_dataset(access, id(), name, H5T_NATIVE_DOUBLE, shape), file_};
}

Dataset Group::write(const std::string& name, std::span<const double> values) const {
  Dataset list = create_dataset(name, {values.size()});
  list.write(0, values);
  return list;
}

Dataset Group::write_texts(const std::string& name, const std::vector<std::string>& texts) const {
  const Access access(file_, "write the dataset", name);
  const hid_t type = access.text_type();
  Handle list = new_dataset(access, id(), name, type, {texts.size()});
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
  if (!texts.empty()) {
    static const hid_t transfer = text_transfer(access);
    access.check(H5Dwrite(list.id(), type, H5S_ALL, H5S_ALL, transfer, pointers.data()));
  }
  return {std::move(list), file_};
}

}  // namespace pendula::h5

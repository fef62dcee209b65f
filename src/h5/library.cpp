#include "h5/library.hpp"

#include <fmt/format.h>

namespace pendula::h5 {

std::recursive_mutex& library_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

Handle::Handle(std::int64_t id)
    : id_(new std::int64_t(id), [](const std::int64_t* owned) {
        const Access access("", "close");
        if (H5Iis_valid(*owned) > 0) H5Idec_ref(*owned);
        delete owned;
      }) {}

Access::Access(std::string_view file, std::string_view verb, std::string_view name)
    : lock_(library_mutex()), file_(file), verb_(verb), name_(name) {
  // HDF5's exit handler crashes on a file that a full disk kept it from closing.
  [[maybe_unused]] static const herr_t once = H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

void Access::fail(std::string_view cause) const {
  const std::string what = name_.empty() ? "" : fmt::format(" '{}'", name_);
  throw Error(fmt::format("{}: cannot {}{}: {}", file_, verb_, what, cause));
}

std::string Access::cause() {
  std::string innermost = "HDF5 gives no reason";
  const H5E_walk2_t keep = [](unsigned, const H5E_error2_t* error, void* text) -> herr_t {
    if (error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &innermost);
  // The system's own words stand amid descriptors and addresses.
  constexpr std::string_view mark = "error message = '";
  const std::size_t found = innermost.find(mark);
  if (found == std::string::npos) return innermost;
  const std::size_t first = found + mark.size();
  return innermost.substr(first, innermost.find('\'', first) - first);
}

Handle Access::space(const Shape& shape) const {
  if (shape.empty()) return own(H5Screate(H5S_SCALAR));
  const std::vector<hsize_t> lengths(shape.begin(), shape.end());
  return own(H5Screate_simple(static_cast<int>(lengths.size()), lengths.data(), nullptr));
}

hid_t Access::text_type() const {
  static const hid_t type = [&] {
    const hid_t made = check(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(made, H5T_VARIABLE));
    check(H5Tset_cset(made, H5T_CSET_UTF8));
    return made;
  }();
  return type;
}

void Access::write_attribute(hid_t object, const char* name, hid_t type, const void* values,
                             const Shape& shape) const {
  const Handle attribute =
      own(H5Acreate2(object, name, type, space(shape).id(), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute.id(), type, values));
}

}  // namespace pendula::h5

#include "h5/library.hpp"

namespace pendula::h5 {
namespace {

Handle open_scalar_attribute(const Access& access, hid_t object, const std::string& name) {
  Handle attribute = access.own(H5Aopen(object, name.c_str(), H5P_DEFAULT));
  const Handle space = access.own(H5Aget_space(attribute.id()));
  if (H5Sget_simple_extent_npoints(space.id()) != 1) access.fail("it is not a single value");
  return attribute;
}

}  // namespace

void Object::set_number(const std::string& name, double value) const {
  const Access access(file_, "write the attribute", name);
  access.write_attribute(id(), name.c_str(), H5T_NATIVE_DOUBLE, &value);
}

void Object::set_integer(const std::string& name, std::int64_t value) const {
  const Access access(file_, "write the attribute", name);
  access.write_attribute(id(), name.c_str(), H5T_NATIVE_INT64, &value);
}

void Object::set_text(const std::string& name, const std::string& value) const {
  const Access access(file_, "write the attribute", name);
  const char* const characters = value.c_str();
  access.write_attribute(id(), name.c_str(), access.text_type(), &characters);
}

bool Object::has_attribute(const std::string& name) const {
  const Access access(file_, "look for the attribute", name);
  return access.check(H5Aexists(id(), name.c_str())) > 0;
}

double Object::number(const std::string& name) const {
  const Access access(file_, "read the attribute", name);
  double value = 0;
  access.check(H5Aread(open_scalar_attribute(access, id(), name).id(), H5T_NATIVE_DOUBLE, &value));
  return value;
}

std::int64_t Object::integer(const std::string& name) const {
  const Access access(file_, "read the attribute", name);
  std::int64_t value = 0;
  access.check(H5Aread(open_scalar_attribute(access, id(), name).id(), H5T_NATIVE_INT64, &value));
  return value;
}

std::string Object::text(const std::string& name) const {
  const Access access(file_, "read the attribute", name);
  const Handle attribute = open_scalar_attribute(access, id(), name);
  const auto read = [&](hid_t type, void* buffer) { return H5Aread(attribute.id(), type, buffer); };
  return read_strings(access, access.own(H5Aget_type(attribute.id())), 1, read).front();
}

}  // namespace pendula::h5

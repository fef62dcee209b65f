// A C library that is loaded at run time, so that neither building nor the CPU's work needs CUDA.
#pragma once

#include <dlfcn.h>

#include <string>

namespace pendula::integrate::cuda {

/// It stays loaded until the process ends.
class Library {
 public:
  explicit Library(const std::string& file) : handle_(dlopen(file.c_str(), RTLD_LAZY)) {}

  bool is_loaded() const { return handle_ != nullptr; }

  /// Returns the function's status, which is 0 for success. The arguments must have the very types
  /// of its declaration, since nothing converts them.
  template <class... Argument>
  int call(const char* name, Argument... arguments) const {
    void* const function = dlsym(handle_, name);
    if (function == nullptr) return error_not_found;
    return reinterpret_cast<int (*)(Argument...)>(function)(arguments...);
  }

 private:
  static constexpr int error_not_found = 500;  // from cuda.h

  void* handle_;
};

}  // namespace pendula::integrate::cuda

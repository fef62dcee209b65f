#pragma once

#include <fmt/format.h>

#include "pendula/error.hpp"
#include "recording/recording.hpp"
#include "recording/text.hpp"

namespace pendula::recording {

/// What the user said about a file, and what the reader has settled and noticed so far. It is
/// copied where a file divides into runs or swings.
struct Choices : Options {
  explicit Choices(std::string name, Options options = {})
      : Options(std::move(options)), file(std::move(name)) {}

  template <class... Args>
  void note(Code code, fmt::format_string<Args...> format, Args&&... args) {
    notes.push_back({code, fmt::format(format, std::forward<Args>(args)...)});
  }

  /// Raises `scale_sigma` to two digits of `sigma`, unless the user gave it. True if it did.
  bool raise_scale_sigma(double sigma, const std::string& reason) {
    constexpr double negligible = 1e-6;  // the solver errs by more
    if (scale_sigma.given() || !(sigma > scale_sigma.value_or(negligible))) return false;
    scale_sigma.decide(*to_number(fmt::format("{:.2g}", sigma)), reason);
    return true;
  }

  /// Throws an InputError that begins with the file's name.
  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    throw InputError(file + ": " + fmt::format(format, std::forward<Args>(args)...));
  }

  std::string file;
  std::vector<Note> notes;
};

}  // namespace pendula::recording

// The plain keys of a study. One list serves the reader, the writer and the flags.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "study/study.hpp"
#include "study/value.hpp"

namespace pendula::study {

template <class Target>
struct KeyOf {
  struct Codec {
    std::string form;  ///< as in `single|double`; empty for a switch
    std::function<void(Target&, const Value&)> read;
    std::function<std::string(const Target&)> write;  ///< TOML; empty if the key is not set
  };

  std::string_view table;
  std::string_view name;
  std::string_view help;
  Codec codec;

  bool is_default(const Target& target) const { return codec.write(target) == codec.write({}); }
};

using Key = KeyOf<Study>;

/// Table by table, in the order in which the keys are read and written.
std::span<const Key> key_catalog();

/// Flags from values that are named by their key alone, as a library's caller gives them. A key of
/// [model], [fit], [map] or [output], or of a recording, is unique among those. Throws InputError.
Flags flags_from(const std::map<std::string, std::string>& keywords);

/// The flag that overrides a key: `--angle-unit` for `angle_unit`.
std::string flag_for(std::string_view key);

}  // namespace pendula::study

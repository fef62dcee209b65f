// A Spec, less its samples, as keys and values: `rigs.0.gravity.value` is `9.81`.
#pragma once

#include <map>
#include <string>

#include "problem/spec.hpp"

namespace pendula::store {

using Fields = std::map<std::string, std::string>;

Fields to_fields(problem::Spec spec);

/// A key that is absent keeps its default, so that a Spec may gain members. Throws InputError for a
/// value that cannot be read.
problem::Spec from_fields(Fields fields);

}  // namespace pendula::store

#pragma once

#include <string>
#include <vector>

#include "search/fit.hpp"

namespace pendula::driver {

/// A study with a rig for each fit of two links, at its fitted values, for `simulate` to drop.
std::string fitted_toml(const std::vector<search::Fit>& fits);

}  // namespace pendula::driver

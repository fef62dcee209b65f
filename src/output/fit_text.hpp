#pragma once

#include <string>

#include "store/result.hpp"

namespace pendula::output {

/// The fits in full; of a comparison only those that it chose, and with `--each` a row for each.
std::string fits_text(const store::Result& result);

}  // namespace pendula::output

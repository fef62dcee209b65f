// A result for people and for scripts: see docs/results.md.
#pragma once

#include <string>

#include "store/result.hpp"

namespace pendula::output {

/// Tables for a terminal, with the warnings last. It includes how each recording was read: in a
/// line or two, or in full for `inspect`.
std::string text(const store::Result& result);

/// The part of that about the fits: each in full, of a comparison only those that it chose, and
/// with `--each` a row for each.
std::string fits_text(const store::Result& result);

/// One JSON object, and a newline.
std::string json(const store::Result& result);

/// A row for each fit, and for each failed recording.
std::string csv(const store::Result& result);

/// Why the command must fail although it has a result: a line for each refused fit. With `each`,
/// only if no fit is left. Empty otherwise.
std::string refusal(const store::Result& result, bool each);

}  // namespace pendula::output

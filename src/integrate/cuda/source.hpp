// The source of a model's kernels: kernel.hpp, and a kernel `integrate` for that model.
#pragma once

#include <string>

#include "model/system.hpp"

namespace pendula::integrate::cuda {

/// A built-in pendulum, from its templates.
std::string source_of(const model::Equations& equations, int directions);

/// Written equations, whose programs become straight-line code.
std::string source_of(const model::System& system);

}  // namespace pendula::integrate::cuda

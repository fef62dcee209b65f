#pragma once

#include <fmt/format.h>

#include "pendula/error.hpp"

namespace pendula {

/// Throws InputError, with a message that is formatted as by fmt::format().
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace pendula

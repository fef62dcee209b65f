#include "support/diagnostics.hpp"

#include <algorithm>

namespace pendula::support {

constexpr Diagnostic catalogue[] = {
#define DIAGNOSTIC(code, severity, subject, remedy) \
  {Code::code, #code, Severity::severity, Subject::subject},
#include "support/diagnostics.def"
#undef DIAGNOSTIC
};

const Diagnostic& diagnostic(Code code) { return catalogue[static_cast<std::size_t>(code)]; }

Code parse_code(std::string_view name) {
  const Diagnostic* const found = std::ranges::find(catalogue, name, &Diagnostic::name);
  return found == std::end(catalogue) ? Code::unknown : found->code;
}

std::string diagnostic_line(Code code, std::string_view message) {
  const bool warns = diagnostic(code).severity == Severity::warning;
  return (warns ? "warning: " : "note: ") + std::string(message);
}

}  // namespace pendula::support

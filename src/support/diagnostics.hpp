// Everything that a command may warn of or remark on, by code.
#pragma once

#include <string>
#include <string_view>

namespace pendula::support {

enum class Code {
#define DIAGNOSTIC(code, severity, subject, remedy) code,
#include "support/diagnostics.def"
#undef DIAGNOSTIC
};

/// A note tells what was done. A warning asks the user to check something.
enum class Severity { note, warning };

/// An amendment is a change that a fit made to its own model.
enum class Subject { recording, amendment, integration, fit, comparison, grid, job, file };

struct Diagnostic {
  Code code;
  std::string_view name;  ///< in the JSON, the result file and the terminal
  Severity severity;
  Subject subject;
};

const Diagnostic& diagnostic(Code code);

/// Code::unknown for a name that only another release has.
Code parse_code(std::string_view name);

/// A line for standard error, which begins with the code's severity.
std::string diagnostic_line(Code code, std::string_view message);

}  // namespace pendula::support

namespace pendula {
using support::Code;
}

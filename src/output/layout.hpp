// Numbers, paragraphs and aligned tables for a terminal.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "problem/findings.hpp"

namespace pendula::output {

/// So many significant digits, trailing zeros included; a dash for NaN.
std::string figure(double value, int digits = 4);

/// So many places after the point; a dash for NaN.
std::string decimal(double value, int places);

/// With the digits that its sigma warrants: down to the sigma's second, and at least four.
std::string figure_beside(double value, double sigma);

/// "55,001".
std::string grouped(std::size_t count);

/// "1 run", "4 runs".
std::string counted(std::size_t count, std::string_view noun);

/// The number, and the unit unless it is "1".
std::string with_unit(const std::string& number, const std::string& unit);

/// "a = 1 m, b = 2".
std::string equations(const std::vector<problem::Measure>& measures);

/// Without control characters, which a terminal would obey.
std::string printable(std::string_view text);

/// Breaks `text` between words, into lines of up to `width`. It indents the first line by
/// `indent`, and the others by `later`.
std::string wrapped(std::string_view text, std::size_t width, std::size_t indent = 0,
                    std::size_t later = 0);

/// Wrapped for a terminal, and ended with a newline. Later lines are indented by two.
std::string paragraph(std::string_view text, std::size_t indent = 2);

struct TextColumn {
  std::string header;
  std::string unit;
  bool numeric = false;  ///< aligned at the decimal point
  std::vector<std::string> cells;
};

/// Without `places`, counts are shown whole, a sigma to two digits, a value to seven, and the rest
/// to four.
TextColumn text_column(const problem::Column& column, std::optional<int> places = {});

/// Columns with nothing to show are left out. A table too wide for a terminal continues below,
/// with its first column repeated.
std::string lay_out(const std::vector<TextColumn>& columns);

/// Each table that reaches the terminal, after a blank line and its title.
std::string terminal_tables(const problem::Findings& findings);

}  // namespace pendula::output

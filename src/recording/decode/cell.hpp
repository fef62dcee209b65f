// The cells of a text file or a sheet: how they are separated, and what they hold.
#pragma once

#include <span>

#include "recording/choices.hpp"
#include "recording/decode/heading.hpp"

namespace pendula::recording {

struct Cell {
  enum class Kind { empty, missing, number, text };
  Kind kind = Kind::empty;
  double value = 0;
  Unit unit;               ///< of "12.5°", and of a clock time, which is in seconds
  std::string_view label;  ///< of "angle:12.5"
};

/// Reads numbers with `decimal` as their decimal mark, and the other mark only between groups of
/// three digits. NaN, n/a and a spreadsheet's errors are missing values.
Cell parse_cell(std::string_view text, char decimal);

/// Fills `cells` with the line's, trimmed and without their quotes. A space as the separator stands
/// for any run of spaces and tabs.
void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);

/// The names of `count` columns, in a line that may have another separator than their numbers do.
/// Empty if there are not so many, or if they seem to be the words of a title.
std::vector<std::string_view> split_names(std::string_view line, std::size_t count);

/// The separator and the decimal mark that make numbers of the most digits in these lines.
std::pair<char, char> find_dialect(std::span<const std::string_view> lines, Choices& choices);

/// The decimal mark of these cells. Throws InputError if they read well with either.
char find_decimal(std::span<const std::string_view> cells, Choices& choices);

}  // namespace pendula::recording

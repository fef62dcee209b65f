// A file's numbers as named columns, whatever its format.
#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <string>
#include <vector>

#include "recording/choices.hpp"
#include "recording/decode/heading.hpp"

namespace pendula::recording {

/// What the readers refuse, so that a damaged file cannot exhaust time or memory.
namespace limits {
constexpr std::size_t file_bytes = std::size_t{2} << 30;
constexpr std::size_t unpacked_bytes = std::size_t{512} << 20;  ///< of one member of an archive
constexpr std::size_t line_bytes = std::size_t{4} << 20;
constexpr std::size_t rows_of_notes = 10'000;
constexpr std::size_t columns = 1024;
constexpr std::size_t numbers = 200'000'000;
constexpr int nesting = 16;
}  // namespace limits

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

/// Blank rows between two rows of numbers, beyond any that follow most rows.
struct Blanks {
  std::size_t row = 0;    ///< the index of the value after them
  std::size_t count = 0;  ///< of the samples that they would stand for
  std::size_t line = 0;   ///< of the last
};

struct Column {
  std::string name;      ///< may be empty; `data:2` for a matrix's second column
  std::string variable;  ///< the array that it is part of, if any
  Heading heading;
  std::vector<double> values;  ///< NaN where there is no number
  std::size_t text_line = 0;   ///< of the first cell that holds text; 0 if none does
  std::string text;            ///< that cell
  std::vector<Blanks> blanks;
};

/// The columns of a binary file may differ in length.
using Table = std::vector<Column>;

/// Reads a file in the format that its first bytes show.
Table load_table(const std::filesystem::path& path, Choices& choices);

/// The source's arrays, or else its first file.
Table load_table(const Source& source, Choices& choices);

}  // namespace pendula::recording

#pragma once

#include "recording/decode/cell.hpp"
#include "recording/decode/table.hpp"

namespace pendula::recording {

/// Makes a table of the rows of a text file or a sheet. It holds back the first rows until it can
/// tell the notes and the header from the data.
class TableBuilder {
 public:
  using Cells = std::span<const std::string_view>;

  TableBuilder(Choices& choices, char decimal, std::size_t expected_rows = 0)
      : choices_(choices), decimal_(decimal), expected_rows_(expected_rows) {}

  /// A comment is never data, but the last one above the data may be the header.
  void add_row(std::size_t line, Cells cells, bool is_comment = false);

  /// Empty if no row held a number.
  Table finish();

 private:
  struct Row {
    std::size_t line = 0;
    std::vector<std::string> cells;
    bool is_comment = false;
    std::string kinds;  ///< a letter a cell: n for a number, t for text, or a space

    std::size_t width() const { return kinds.find_last_not_of(' ') + 1; }
    bool has_number() const { return !is_comment && kinds.find('n') != std::string::npos; }
  };

  void begin_data();
  void demote_labelled_numbers();
  void transpose();
  std::string data_kinds() const;
  std::size_t first_data_row(const std::string& kinds) const;
  void read_header(std::size_t first_data, const std::string& kinds);
  void add_data(std::size_t line, Cells cells);
  void widen(std::size_t width, std::size_t line);

  Choices& choices_;
  char decimal_;
  std::size_t expected_rows_;
  std::vector<Row> head_;
  std::size_t head_numeric_rows_ = 0;
  std::size_t head_wide_rows_ = 0;  ///< with more cells than a table may have columns
  bool in_data_ = false;
  std::vector<std::vector<std::string>> header_rows_;
  Table table_;  ///< until finish(), a heading holds only a unit from the cells or a row of units
  std::size_t rows_ = 0;
  std::size_t last_numeric_line_ = 0;
  std::size_t rows_at_last_number_ = 0;
};

}  // namespace pendula::recording

// A reader for each format. Those of bytes in memory are the parsers that the fuzzers drive.
#pragma once

#include <span>

#include "recording/decode/table.hpp"

namespace pendula::recording {

Table parse_delimited(std::string bytes, Choices& choices);

/// Whether a comment is `scale_sigma = 0.02`, which is then decided.
bool take_scale_sigma(std::string_view comment, Choices& choices);

/// Adds the array of a `.npy` file to `table`, under `name`.
void parse_npy(std::string_view bytes, const std::string& name, Table& table,
               const Choices& choices);

/// A worksheet of an xlsx file, and the workbook's shared strings, both as XML.
Table parse_sheet(std::string_view sheet, std::string_view shared_strings, Choices& choices);

/// An xlsx workbook, or NumPy's `.npz`.
Table load_archive(const std::filesystem::path& path, Choices& choices);

Table load_mat(const std::filesystem::path& path, const Choices& choices);

Table load_hdf5(const std::filesystem::path& path, const Choices& choices);

/// A line of a text file, or a row of a sheet. The text must last until the table is built.
struct Row {
  std::size_t line = 0;
  std::vector<std::string_view> cells;
  bool is_comment = false;  ///< then it is never data, but it may be the header
  std::string_view stamp;   ///< the clock that a serial monitor put before it
  std::string_view text;    ///< the whole of a line, without a comment's mark or that clock
};

/// Fills in the next row, unless there is none.
using NextRow = std::function<bool(Row&)>;

/// Empty if no row holds a number.
Table build_table(const NextRow& next, char decimal, Choices& choices,
                  std::size_t expected_rows = 0);

enum class Order { by_rows, by_columns };

/// The elements in this shape. Throws InputError if they are over the limit, with those of `table`.
std::size_t checked_size(std::span<const std::size_t> shape, const std::string& name,
                         const Table& table, const Choices& choices);

/// Throws InputError if a variable lies too deep.
void check_nesting(const std::string& name, std::ptrdiff_t depth, const Choices& choices);

/// Whether it is a vector or a matrix, once dimensions of length one are left out.
bool is_tabular(std::span<const std::size_t> shape);

/// A vector or a matrix as unnamed columns. The longer dimension is that of the samples.
Table to_columns(std::vector<double> values, std::span<const std::size_t> shape, Order order);

/// Adds a variable's columns to `table`. The last part of its name may say what they are.
void add_variable(Table& table, const std::string& name, Table columns, const Choices& choices,
                  Unit unit = {});

}  // namespace pendula::recording

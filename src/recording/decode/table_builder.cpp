#include "recording/decode/table_builder.hpp"

#include <algorithm>

#include "recording/text.hpp"

namespace pendula::recording {
namespace {

/// This many rows of numbers outvote any notes above them.
constexpr std::size_t rows_held_back = 400;

/// A few rows with many numbers each are variables, since no swing is that short.
constexpr std::size_t most_variables_in_rows = 8;
constexpr int fewest_samples_in_a_row = 32;

/// After this many rows of numbers alone, the data have begun.
constexpr std::size_t plain_rows_of_data = 4;

bool is_units_row(const std::vector<std::string>& cells) {
  bool any_known = false;
  for (const std::string& cell : cells) {
    const bool known = parse_unit(cell).dimension != Dimension::unknown;
    if (!known && cell.size() > 1 && cell[0] != '(' && cell[0] != '[') return false;
    if (!known && among(lower(cell), "t x y")) return false;
    any_known = any_known || known;
  }
  return any_known;
}

/// The names 0, 1, 2 that pandas gives to unnamed columns, after an unnamed index or not.
bool is_numbered_header(const std::vector<std::string>& cells,
                        const std::vector<std::string>& next) {
  const std::size_t first = cells[0].empty() ? 1 : 0;
  for (std::size_t k = first; k < cells.size(); ++k) {
    if (cells[k] != std::to_string(k - first)) return false;
  }
  return cells.size() > 1 && to_number(next[0]) == 0;
}

char kind_letter(const Cell& cell) {
  return cell.kind == Cell::Kind::number ? 'n' : cell.kind == Cell::Kind::text ? 't' : ' ';
}

}  // namespace

void TableBuilder::add_row(std::size_t line, Cells cells, bool is_comment) {
  if (std::ranges::all_of(cells, &std::string_view::empty)) return;
  if (in_data_) {
    if (!is_comment) add_data(line, cells);
    return;
  }
  if (line <= choices_.skip_rows.value_or(0)) return;
  Row& row = head_.emplace_back(Row{line, {cells.begin(), cells.end()}, is_comment});
  for (const std::string_view cell : cells) row.kinds += kind_letter(parse_cell(cell, decimal_));
  if (row.has_number()) ++head_numeric_rows_;
  if (cells.size() > limits::columns) ++head_wide_rows_;
  if (head_numeric_rows_ >= rows_held_back || head_wide_rows_ > 2 * most_variables_in_rows) {
    begin_data();
  } else if (head_.size() - head_numeric_rows_ > limits::rows_of_notes) {
    choices_.refuse("line {}: no table of numbers has begun, and the limit is {} rows of notes",
                    line, limits::rows_of_notes);
  }
}

/// For each column, whether the later of the rows held back have numbers there, or text.
std::string TableBuilder::data_kinds() const {
  std::vector<int> balance;
  std::size_t seen = 0;
  for (const Row& row : head_) {
    if (!row.has_number() || ++seen <= head_numeric_rows_ / 2) continue;
    balance.resize(std::max(balance.size(), row.width()));
    for (std::size_t k = 0; k < row.width(); ++k) {
      balance[k] += row.kinds[k] == 'n' ? 1 : row.kinds[k] == 't' ? -1 : 0;
    }
  }
  std::string kinds;
  for (const int votes : balance) kinds += votes > 0 ? 'n' : votes < 0 ? 't' : ' ';
  return kinds;
}

std::size_t TableBuilder::first_data_row(const std::string& kinds) const {
  const auto count = [&](const Row& row, char kind) {
    std::ptrdiff_t found = 0;
    for (std::size_t k = 0; k < std::min(kinds.size(), row.kinds.size()); ++k) {
      found += kinds[k] == 'n' && row.kinds[k] == kind ? 1 : 0;
    }
    return found;
  };
  // The data follow the last full row of names that has only a few numeric rows above it.
  const std::ptrdiff_t numeric_columns = std::ranges::count(kinds, 'n');
  std::size_t first = head_.size();
  std::size_t plain_rows = 0;
  for (std::size_t i = 0; i < head_.size() && plain_rows < plain_rows_of_data; ++i) {
    const Row& row = head_[i];
    if (row.is_comment) continue;
    const bool names = count(row, 'n') == 0 && count(row, 't') > 0;
    // A row of settings, such as "90, 1000, 5" under its names, above a narrower table.
    const bool settings = plain_rows == 0 && i > 0 && i + 1 < head_.size() &&
                          row.width() > kinds.size() && row.width() == head_[i - 1].width() &&
                          (kinds.size() == 1 || row.cells.size() > head_[i + 1].cells.size());
    const bool labelled =
        !parse_cell(row.cells[0], decimal_).label.empty() && count(row, 'n') < numeric_columns;
    const bool plain = count(row, 't') == 0 && count(row, 'n') > 0;
    // "Length,0.5" is a note under a title, but a spoilt row of data under a header.
    const bool note = !plain && first == i && count(head_[i - 1], 't') < numeric_columns;
    if (names && count(row, 't') == numeric_columns && (numeric_columns > 1 || plain_rows == 0)) {
      first = i + 1;
      plain_rows = 0;
    } else if (settings || ((labelled || names || note) && plain_rows == 0)) {
      first = i + 1;
    } else if (plain) {
      first = std::min(first, i);
      ++plain_rows;
    }
  }
  while (first < head_.size() && head_[first].is_comment) ++first;
  if (first == 0 && head_.size() > 1 &&
      is_numbered_header(head_[first].cells, head_[first + 1].cells)) {
    ++first;
  }
  return first;
}

void TableBuilder::read_header(std::size_t first_data, const std::string& kinds) {
  std::vector<const Row*> above;  // nearest first
  for (std::size_t i = first_data; i-- > 0 && above.size() < 2;) {
    const Row& row = head_[i];
    if (row.has_number()) break;
    const bool rule = row.cells[0].starts_with("---") || row.cells[0].starts_with("===");
    const bool prose = row.is_comment && (row.width() != kinds.size() || !above.empty()) &&
                       (above.empty() || !is_units_row(above[0]->cells));
    if (!rule && !prose) above.push_back(&row);
  }
  // A real header outranks a comment below it.
  if (above.size() == 2 && above[0]->is_comment && !is_units_row(above[0]->cells)) {
    above.erase(above.begin());
  }
  if (above.empty()) return;
  const bool has_units = above.size() == 2 && is_units_row(above[0]->cells) &&
                         above[1]->width() >= std::min<std::size_t>(kinds.size(), 2);
  std::vector<std::string> names = above[has_units ? 1 : 0]->cells;
  header_rows_ = {names, above[0]->cells};
  // R leaves out the name of its column of row numbers.
  if (names.size() > 1 && names.size() + 1 == kinds.size() && first_data + 1 < head_.size() &&
      head_[first_data].cells[0] == "1" && head_[first_data + 1].cells[0] == "2") {
    names.insert(names.begin(), "row");
  }
  while (!names.empty() && names.back().empty()) names.pop_back();
  if (names.size() == 1 && kinds.size() > 1) return;  // a title
  widen(names.size(), above[0]->line);
  for (std::size_t k = 0; k < names.size(); ++k) {
    table_[k].name = names[k];
    if (has_units && k < above[0]->cells.size())
      table_[k].heading.unit = parse_unit(above[0]->cells[k]);
  }
}

/// A few long rows are variables, each perhaps with its name in front.
void TableBuilder::transpose() {
  for (const Row& row : head_) {
    if (!row.has_number()) continue;
    Column& column = table_.emplace_back();
    if (row.kinds[0] == 't') column.name = row.cells[0];
    for (std::size_t k = row.kinds[0] == 't' ? 1 : 0; k < row.cells.size(); ++k) {
      column.values.push_back(row.kinds[k] == 'n' ? parse_cell(row.cells[k], decimal_).value
                                                  : no_value);
      if (row.kinds[k] == 't' && column.text_line == 0) {
        column.text_line = row.line;
        column.text = row.cells[k];
      }
    }
    rows_at_last_number_ = std::max(rows_at_last_number_, column.values.size());
    last_numeric_line_ = row.line;
  }
  rows_ = rows_at_last_number_;
}

/// "MIN=0" and "Unnamed: 0" are numbers only where the data have that label too.
void TableBuilder::demote_labelled_numbers() {
  const auto label = [&](const Row& row, std::size_t k) {
    return k < row.cells.size() ? parse_cell(row.cells[k], decimal_).label : "";
  };
  const Row& typical = head_[head_.size() * 3 / 4];
  for (Row& row : head_) {
    const bool had_number = row.has_number();
    for (std::size_t k = 0; k < row.cells.size(); ++k) {
      if (!label(row, k).empty() && label(typical, k).empty()) row.kinds[k] = 't';
    }
    head_numeric_rows_ -= had_number && !row.has_number() ? 1 : 0;
  }
}

void TableBuilder::begin_data() {
  in_data_ = true;
  demote_labelled_numbers();
  const std::string kinds = data_kinds();
  if (head_numeric_rows_ <= most_variables_in_rows &&
      std::ranges::count(kinds, 'n') >= fewest_samples_in_a_row)
    return transpose();
  const std::size_t first = first_data_row(kinds);
  read_header(first, kinds);
  if (std::any_of(head_.begin(), head_.begin() + static_cast<std::ptrdiff_t>(first),
                  [](const Row& row) { return row.has_number(); })) {
    choices_.note(Code::skipped_rows, "The lines up to {} are taken for notes, not samples.",
                  head_[first - 1].line);
  }
  for (std::size_t i = first; i < head_.size(); ++i) {
    const std::vector<std::string_view> cells(head_[i].cells.begin(), head_[i].cells.end());
    if (!head_[i].is_comment) add_data(head_[i].line, cells);
  }
  head_.clear();
}

void TableBuilder::widen(std::size_t width, std::size_t line) {
  if (width > limits::columns) {
    choices_.refuse("line {} has {} columns, and the limit is {}", line, width, limits::columns);
  }
  if (width * std::max(rows_, expected_rows_) > limits::numbers) {
    choices_.refuse("line {}: the table is larger than the limit of {} numbers", line,
                    limits::numbers);
  }
  while (table_.size() < width) {
    std::vector<double>& values = table_.emplace_back().values;
    values.reserve(expected_rows_);
    values.resize(rows_, no_value);
  }
}

void TableBuilder::add_data(std::size_t line, Cells cells) {
  for (const std::vector<std::string>& header : header_rows_) {
    if (std::ranges::equal(cells, header)) return;  // a logger that starts again repeats it
  }
  while (cells.back().empty()) cells = cells.first(cells.size() - 1);
  if (cells.size() > table_.size()) widen(cells.size(), line);
  ++rows_;
  for (std::size_t k = 0; k < table_.size(); ++k) {
    Column& column = table_[k];
    Cell cell = k < cells.size() ? parse_cell(cells[k], decimal_) : Cell{};
    if (cell.unit.dimension != Dimension::unknown) {
      if (column.heading.unit.dimension == Dimension::unknown) column.heading.unit = cell.unit;
      if (column.heading.unit != cell.unit) cell.kind = Cell::Kind::text;
    }
    if (!cell.label.empty() && rows_ == 1) column.name = cell.label;
    if (!cell.label.empty() && column.name != cell.label) cell.kind = Cell::Kind::text;
    column.values.push_back(cell.kind == Cell::Kind::number ? cell.value : no_value);
    if (cell.kind == Cell::Kind::number) {
      last_numeric_line_ = line;
      rows_at_last_number_ = rows_;
    } else if (cell.kind == Cell::Kind::text && column.text_line == 0) {
      column.text_line = line;
      column.text = cells[k];
    }
  }
}

Table TableBuilder::finish() {
  if (!in_data_ && head_numeric_rows_ > 0) begin_data();
  if (rows_at_last_number_ == 0) return {};
  if (rows_ > rows_at_last_number_) {
    choices_.note(Code::skipped_rows, "The lines after {} hold no numbers.", last_numeric_line_);
  }
  for (Column& column : table_) {
    column.values.resize(rows_at_last_number_, no_value);
    if (column.text_line > last_numeric_line_) column.text_line = 0;
    column.heading = parse_heading(column.name, column.heading.unit);
  }
  return std::move(table_);
}

}  // namespace pendula::recording

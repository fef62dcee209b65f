// A table from the rows of a text file or a sheet, which may begin with notes and a header.
#include <algorithm>
#include <ranges>

#include "recording/decode/cell.hpp"
#include "recording/decode/formats.hpp"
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

struct HeadRow : Row {
  std::string kinds;  ///< a letter a cell: n for a number, t for text, or a space

  std::size_t width() const { return kinds.find_last_not_of(' ') + 1; }
  bool has_number() const { return !is_comment && kinds.find('n') != std::string::npos; }
};

/// The first rows, which are held back until the notes and the header can be told from the data.
using Head = std::vector<HeadRow>;

bool is_units_row(const Row& row) {
  bool any_known = false;
  for (const std::string_view cell : row.cells) {
    const bool known = parse_unit(cell).dimension != Dimension::unknown;
    if (!known && cell.size() > 1 && cell[0] != '(' && cell[0] != '[') return false;
    if (!known && among(lower(cell), "t x y")) return false;
    any_known = any_known || known;
  }
  return any_known;
}

/// The names 0, 1, 2 that pandas gives to unnamed columns, after an unnamed index or not.
bool is_numbered_header(const Row& row, const Row& next) {
  const std::size_t first = row.cells[0].empty() ? 1 : 0;
  for (std::size_t k = first; k < row.cells.size(); ++k) {
    if (row.cells[k] != std::to_string(k - first)) return false;
  }
  return row.cells.size() > 1 && to_number(next.cells[0]) == 0;
}

bool is_blank(const Row& row) { return std::ranges::all_of(row.cells, &std::string_view::empty); }

Head hold_back(const NextRow& next, char decimal, const Choices& choices) {
  Head head;
  std::size_t numeric = 0, notes = 0;
  for (Row row; numeric < rows_held_back && next(row);) {
    if (is_blank(row) || row.line <= choices.skip_rows.value_or(0)) continue;
    HeadRow& held = head.emplace_back(HeadRow{row});
    for (const std::string_view cell : row.cells) {
      const Cell::Kind kind = parse_cell(cell, decimal).kind;
      held.kinds += kind == Cell::Kind::number ? 'n' : kind == Cell::Kind::text ? 't' : ' ';
    }
    // A row that is wider than any table counts as several, which bounds the memory.
    const std::size_t widths = 1 + row.cells.size() / (limits::columns + 1);
    if (!held.has_number()) {
      notes += widths;
    } else if (++numeric > most_variables_in_rows && widths > 1) {
      break;
    }
    if (notes > limits::rows_of_notes) {
      choices.refuse("line {}: no table of numbers has begun, and the limit is {} rows of notes",
                     row.line, limits::rows_of_notes);
    }
  }
  return head;
}

/// "MIN=0" and "Unnamed: 0" are numbers only where the data have that label too.
void demote_labelled_numbers(Head& head, char decimal) {
  const auto has_label = [&](const Row& row, std::size_t k) {
    return k < row.cells.size() && !parse_cell(row.cells[k], decimal).label.empty();
  };
  for (HeadRow& row : head) {
    for (std::size_t k = 0; k < row.cells.size(); ++k) {
      if (has_label(row, k) && !has_label(head[head.size() * 3 / 4], k)) row.kinds[k] = 't';
    }
  }
}

/// For each column, whether the later half of these rows has numbers there, or text.
std::string data_kinds(std::span<const HeadRow> numeric) {
  std::vector<int> balance;
  for (const HeadRow& row : numeric.subspan(numeric.size() / 2)) {
    balance.resize(std::max(balance.size(), row.width()));
    for (std::size_t k = 0; k < row.width(); ++k) {
      balance[k] += row.kinds[k] == 'n' ? 1 : row.kinds[k] == 't' ? -1 : 0;
    }
  }
  std::string kinds;
  for (const int votes : balance) kinds += votes > 0 ? 'n' : votes < 0 ? 't' : ' ';
  return kinds;
}

std::size_t first_data_row(const Head& head, const std::string& kinds, char decimal) {
  const auto count = [&](const HeadRow& row, char kind) {
    std::ptrdiff_t found = 0;
    for (std::size_t k = 0; k < std::min(kinds.size(), row.kinds.size()); ++k) {
      found += kinds[k] == 'n' && row.kinds[k] == kind ? 1 : 0;
    }
    return found;
  };
  // The data follow the last full row of names that has only a few numeric rows above it.
  const std::ptrdiff_t numeric_columns = std::ranges::count(kinds, 'n');
  std::size_t first = head.size();
  std::size_t plain_rows = 0;
  for (std::size_t i = 0; i < head.size() && plain_rows < plain_rows_of_data; ++i) {
    const HeadRow& row = head[i];
    if (row.is_comment) continue;
    const bool names = count(row, 'n') == 0 && count(row, 't') > 0;
    // A row of settings, such as "90, 1000, 5" under its names, above a narrower table.
    const bool settings = plain_rows == 0 && i > 0 && i + 1 < head.size() &&
                          row.width() > kinds.size() && row.width() == head[i - 1].width() &&
                          (kinds.size() == 1 || row.cells.size() > head[i + 1].cells.size());
    const bool labelled =
        !parse_cell(row.cells[0], decimal).label.empty() && count(row, 'n') < numeric_columns;
    const bool plain = count(row, 't') == 0 && count(row, 'n') > 0;
    // "Length,0.5" is a note under a title, but a spoilt row of data under a header.
    const bool note = !plain && first == i && count(head[i - 1], 't') < numeric_columns;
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
  while (first < head.size() && head[first].is_comment) ++first;
  return first == 0 && head.size() > 1 && is_numbered_header(head[0], head[1]) ? 1 : first;
}

/// The row with a cell for each column, if its line can be split into so many names.
HeadRow with_names(HeadRow row, std::size_t width) {
  if (row.width() > 1 && row.width() <= width) return row;
  if (std::vector<std::string_view> names = split_names(row.text, width); !names.empty()) {
    row.cells = std::move(names);
    row.kinds.assign(width, 't');
  }
  return row;
}

/// Of the rows above a table of this width: the one with its names, and then one with its units.
/// Either may be lacking.
std::vector<Row> header_rows(std::span<const HeadRow> notes, std::size_t width) {
  std::vector<HeadRow> above;  // nearest first
  for (const HeadRow& note : std::views::reverse(notes)) {
    if (note.has_number() || above.size() == 2) break;
    const HeadRow row = with_names(note, width);
    const bool rule = row.cells[0].starts_with("---") || row.cells[0].starts_with("===");
    const bool prose =
        row.is_comment && (above.empty() ? row.width() != width : !is_units_row(above[0]));
    if (!rule && !prose) above.push_back(row);
  }
  if (above.size() < 2) return {above.begin(), above.end()};
  // A real header outranks a comment below it.
  if (!is_units_row(above[0])) return {above[above[0].is_comment ? 1 : 0]};
  if (above[1].width() < std::min<std::size_t>(width, 2)) return {above[0]};
  return {above[1], above[0]};
}

/// Unfilled columns. Their headings hold only a unit from the row of units.
Table named_columns(const std::vector<Row>& header, std::span<const HeadRow> data,
                    std::size_t width) {
  if (header.empty()) return {};
  std::vector<std::string_view> names = header[0].cells;
  // R leaves out the name of its column of row numbers.
  if (names.size() > 1 && names.size() + 1 == width && data.size() > 1 && data[0].cells[0] == "1" &&
      data[1].cells[0] == "2") {
    names.insert(names.begin(), "row");
  }
  while (names.back().empty()) names.pop_back();
  if (names.size() == 1 && width > 1) return {};  // a title
  Table table;
  for (std::size_t k = 0; k < names.size(); ++k) {
    table.push_back({std::string(names[k])});
    if (header.size() == 2 && k < header[1].cells.size())
      table[k].heading.unit = parse_unit(header[1].cells[k]);
  }
  return table;
}

/// Says whether the cell was a number. A column's numbers must all have one unit, and one label.
bool append_cell(Column& column, std::string_view text, std::size_t line, char decimal) {
  Cell cell = parse_cell(text, decimal);
  if (cell.unit.dimension != Dimension::unknown) {
    if (column.heading.unit.dimension == Dimension::unknown) column.heading.unit = cell.unit;
    if (column.heading.unit != cell.unit) cell.kind = Cell::Kind::text;
  }
  if (!cell.label.empty() && column.values.empty()) column.name = cell.label;
  if (!cell.label.empty() && column.name != cell.label) cell.kind = Cell::Kind::text;
  if (cell.kind == Cell::Kind::text && column.text_line == 0) {
    column.text_line = line;
    column.text = text;
  }
  column.values.push_back(cell.kind == Cell::Kind::number ? cell.value : no_value);
  return cell.kind == Cell::Kind::number;
}

void finish_columns(Table& table, std::size_t rows) {
  for (Column& column : table) {
    column.values.resize(rows, no_value);
    if (column.heading.role != Role::stamp)
      column.heading = parse_heading(column.name, column.heading.unit);
  }
}

/// A few long rows are variables, each perhaps with its name in front.
Table transposed(const Head& rows, char decimal) {
  Table table;
  std::size_t longest = 0;
  for (const HeadRow& row : rows) {
    const bool named = row.kinds[0] == 't';
    table.push_back({std::string(named ? row.cells[0] : "")});
    for (const std::string_view cell : std::span(row.cells).subspan(named ? 1 : 0))
      append_cell(table.back(), cell, row.line, decimal);
    longest = std::max(longest, table.back().values.size());
  }
  finish_columns(table, longest);
  return table;
}

/// Without those after the last row, and those of a file that has some after most rows.
std::vector<Blanks> unusual(std::vector<Blanks> all, std::size_t rows) {
  std::vector<Blanks> kept = all;
  std::ranges::sort(all, std::greater(), &Blanks::count);
  const std::size_t usual = rows / 2 < all.size() ? all[rows / 2].count : 0;
  for (Blanks& blanks : kept) blanks.count = (std::max(blanks.count, usual) - usual) / (usual + 1);
  std::erase_if(kept,
                [&](const Blanks& blanks) { return blanks.count == 0 || blanks.row >= rows; });
  return kept;
}

/// The rows of data, as columns.
Table filled(Table table, const std::vector<Row>& header, const NextRow& next, char decimal,
             std::size_t expected_rows, Choices& choices) {
  // A serial monitor's clock is that of the computer, and serves only for want of a better.
  Column monitor{.name = "monitor", .heading{Role::stamp}};
  std::size_t rows = 0, rows_at_last_number = 0, last_numeric_line = 0, last_line = 0;
  std::vector<Blanks> blanks;
  for (Row row; next(row);) {
    if (is_blank(row)) continue;
    if (rows > 0 && row.line > last_line + 1)
      blanks.push_back({rows, row.line - last_line - 1, row.line - 1});
    last_line = row.line;
    // A logger that starts again repeats its header.
    if (row.is_comment || std::ranges::count(header, row.cells, &Row::cells) > 0) continue;
    while (row.cells.back().empty()) row.cells.pop_back();
    if (rows == 0 || row.cells.size() > table.size()) {
      const std::size_t width = std::max(row.cells.size(), table.size());
      if (width > limits::columns) {
        choices.refuse("line {} has {} columns, and the limit is {}", row.line, width,
                       limits::columns);
      }
      if (width * std::max(rows, expected_rows) > limits::numbers) {
        choices.refuse("line {}: the table is larger than the limit of {} numbers", row.line,
                       limits::numbers);
      }
      table.resize(width, {.values = std::vector(rows, no_value)});
      for (Column& column : table) column.values.reserve(expected_rows);
    }
    if (!row.stamp.empty()) {
      monitor.values.resize(rows, no_value);
      append_cell(monitor, row.stamp, row.line, '.');
    }
    ++rows;
    row.cells.resize(table.size());
    for (std::size_t k = 0; k < table.size(); ++k) {
      if (!append_cell(table[k], row.cells[k], row.line, decimal)) continue;
      last_numeric_line = row.line;
      rows_at_last_number = rows;
    }
  }
  if (rows_at_last_number == 0) return {};
  if (rows > rows_at_last_number)
    choices.note(Code::skipped_rows, "The lines after {} hold no numbers.", last_numeric_line);
  if (!monitor.values.empty()) table.push_back(std::move(monitor));
  blanks = unusual(std::move(blanks), rows_at_last_number);
  for (Column& column : table) {
    column.blanks = blanks;
    if (column.text_line > last_numeric_line) column.text_line = 0;
  }
  finish_columns(table, rows_at_last_number);
  return table;
}

}  // namespace

Table build_table(const NextRow& next, char decimal, Choices& choices, std::size_t expected_rows) {
  Head head = hold_back(next, decimal, choices), numeric;
  demote_labelled_numbers(head, decimal);
  std::ranges::copy_if(head, std::back_inserter(numeric), &HeadRow::has_number);
  const std::string kinds = data_kinds(numeric);
  if (numeric.size() <= most_variables_in_rows &&
      std::ranges::count(kinds, 'n') >= fewest_samples_in_a_row)
    return transposed(numeric, decimal);
  const auto notes = std::span(head).first(first_data_row(head, kinds, decimal));
  auto data = std::span(head).subspan(notes.size());
  if (std::ranges::any_of(notes, &HeadRow::has_number)) {
    choices.note(Code::skipped_rows, "The lines up to {} are taken for notes, not samples.",
                 notes.back().line);
  }
  const auto next_of_data = [&](Row& row) {
    if (data.empty()) return next(row);
    row = data.front();
    data = data.subspan(1);
    return true;
  };
  const std::vector<Row> header = header_rows(notes, kinds.size());
  return filled(named_columns(header, data, kinds.size()), header, next_of_data, decimal,
                expected_rows, choices);
}

}  // namespace pendula::recording

#include <algorithm>
#include <cmath>
#include <utility>

#include "recording/decode/cell.hpp"
#include "recording/decode/formats.hpp"
#include "recording/text.hpp"

namespace pendula::recording {
namespace {

/// Removes the first line from `text`, and returns it. LF, CR LF, CR CR LF or CR ends a line.
std::string_view take_line(std::string_view& text) {
  std::size_t end = 0;
  while (end < text.size() && text[end] != '\n' && text[end] != '\r') ++end;
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(end);
  const std::size_t mark = text.starts_with("\r\r\n") ? 3 : text.starts_with("\r\n") ? 2 : 1;
  text.remove_prefix(std::min(mark, text.size()));
  return line;
}

/// Removes a comment's mark from `line`, and says whether there was one.
bool take_comment_mark(std::string_view& line) {
  const std::string_view text = trim(line);
  const auto begins = [&](std::string_view mark) { return text.starts_with(mark); };
  if (!begins("#") && !begins("%") && !begins("//") && !begins("```")) return false;
  const std::string_view first_cell = text.substr(0, text.find_first_of(",; \t"));
  if (parse_cell(first_cell, '.').kind == Cell::Kind::missing) return false;  // as #N/A is
  line = text.substr(std::min(text.find_first_not_of("#%/` "), text.size()));
  return true;
}

/// Removes the "12:34:56.789 -> " of Arduino's serial monitor from `line`, and returns its clock.
std::string_view take_stamp(std::string_view& line) {
  if (line.size() <= 16 || line[2] != ':' || line.substr(12, 4) != " -> ") return {};
  return std::exchange(line, line.substr(16)).substr(0, 12);
}

/// Without a serial monitor's clock, or a comment after the numbers.
std::string_view without_remarks(std::string_view line) {
  take_stamp(line);
  const std::size_t mark = line.find('#');
  if (mark == std::string_view::npos || (!is_digit(line[0]) && line[0] != '-')) return line;
  return line.substr(mark - 1, 3) == " # " ? line.substr(0, mark) : line;
}

struct Survey {
  std::size_t lines = 0;                 ///< that are not empty
  std::vector<std::string_view> sample;  ///< the first, and a few from several places further on
};

/// Throws InputError if a line is over the limit.
Survey survey(std::string_view text, const Choices& choices) {
  constexpr std::size_t places = 12, first_lines = 40, later_lines = 10, longest = 4096;
  Survey found;
  std::size_t wanted = first_lines, place = 1;
  const std::size_t size = text.size();
  for (std::size_t number = 1; !text.empty(); ++number) {
    for (; place * size < places * (size - text.size()); ++place) wanted += later_lines;
    std::string_view line = take_line(text);
    if (line.size() > limits::line_bytes)
      choices.refuse("line {} is longer than the limit of {} MiB", number,
                     limits::line_bytes >> 20);
    if (!line.empty()) ++found.lines;
    if (found.sample.size() < wanted && !trim(line).empty() && !take_comment_mark(line))
      found.sample.push_back(without_remarks(line).substr(0, longest));
  }
  return found;
}

/// Unquoted decimal commas between commas give twice as many columns as names, all whole.
void check_commas(const Table& table, const Choices& choices) {
  const auto named = static_cast<std::size_t>(
      std::ranges::count_if(table, [](const Column& column) { return !column.name.empty(); }));
  const auto whole = [](const Column& column) {
    return std::ranges::none_of(column.values, [](double v) { return v - std::floor(v) > 0; });
  };
  if (named > 1 && table.size() == 2 * named && std::ranges::all_of(table, whole)) {
    choices.refuse(
        "the rows have {} cells under {} names: commas seem to be both the separator "
        "and the decimal mark. Save the file with semicolons or tabs",
        table.size(), named);
  }
}

}  // namespace

bool take_scale_sigma(std::string_view comment, Choices& choices) {
  const std::vector<std::string> sides = split(comment, '=');
  if (sides.size() != 2 || sides[0] != "scale_sigma") return false;
  // A spreadsheet pads the line with separators.
  const std::string value = sides[1].substr(0, sides[1].find_last_not_of(",;") + 1);
  if (!(to_number(value) >= 0))
    choices.refuse("scale_sigma is {}, but must be a number, at least 0", quote(value));
  if (!choices.scale_sigma.given())
    choices.scale_sigma.decide(*to_number(value), "the file states it");
  return true;
}

Table parse_delimited(std::string bytes, Choices& choices) {
  const std::string decoded = to_utf8(std::exchange(bytes, {}));
  // A logger that reserves its file leaves zeros after the last line.
  std::string_view text(decoded.data(),
                        decoded.find_last_not_of(std::string_view("\0\x1A", 2)) + 1);
  if (trim(text).empty()) choices.refuse("the file is empty");
  if (text.find('\0') != std::string_view::npos) {
    choices.refuse("this is not text, nor a MAT, NumPy, HDF5 or xlsx file");
  }
  const Survey found = survey(text, choices);
  const auto [separator, decimal] = find_dialect(found.sample, choices);
  std::size_t number = 0;
  const auto next = [&, mark = separator](Row& row) {
    if (text.empty()) return false;
    std::string_view line = take_line(text);
    row.line = ++number;
    row.is_comment = take_comment_mark(line);
    if (row.is_comment && take_scale_sigma(line, choices)) line = "";
    row.stamp = take_stamp(line);
    row.text = without_remarks(line);
    split_cells(row.text, mark, row.cells);
    return true;
  };
  Table table = build_table(next, decimal, choices, found.lines);
  if (table.empty()) choices.refuse("no row holds numbers");
  if (separator == ',') check_commas(table, choices);
  return table;
}

}  // namespace pendula::recording

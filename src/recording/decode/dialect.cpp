#include <algorithm>
#include <array>

#include "recording/decode/cell.hpp"
#include "recording/text.hpp"

namespace pendula::recording {
namespace {

bool is_number(std::string_view cell, char decimal) {
  return parse_cell(cell, decimal).kind == Cell::Kind::number;
}

/// Where a cell that opens with a quote closes; a doubled quote does not close it.
std::size_t closing_quote(std::string_view line) {
  std::size_t at = line.find('"', 1);
  while (at != std::string_view::npos && line.substr(at).starts_with("\"\"")) {
    at = line.find('"', at + 2);
  }
  return at;
}

/// Between spaces, "time (s)", "angle: 12" and "angular velocity" are each one cell.
std::size_t end_of_word(std::string_view line, std::size_t from) {
  for (;;) {
    const std::size_t end = line.find_first_of(" \t", from);
    from = line.find_first_not_of(" \t", end);
    if (from == std::string_view::npos || end == 0) return end;
    const bool unit_follows =
        (line[from] == '(' || line[from] == '[') && line[end - 1] != ')' && line[end - 1] != ']';
    const bool goes_on = line[end - 1] == ':' || line[end - 1] == '=' ||
                         (line[end - 1] == 'r' && lower(line.substr(0, end)) == "angular");
    if (!unit_follows && !goes_on) return end;
  }
}

/// A name of several words ends with its unit in brackets, or at a tab or two spaces.
std::vector<std::string_view> phrases(std::string_view line) {
  std::vector<std::string_view> all;
  for (line = trim(line); !line.empty();) {
    std::size_t last = line.size() - 1;
    for (const char* mark : {") ", "] ", "  ", "\t"}) last = std::min(last, line.find(mark));
    all.push_back(trim(line.substr(0, last + 1)));
    line = trim(line.substr(last + 1));
  }
  return all;
}

std::vector<std::string_view> all_cells(std::span<const std::string_view> lines, char separator) {
  std::vector<std::string_view> all;
  std::vector<std::string_view> cells;
  for (const std::string_view line : lines) {
    split_cells(line, separator, cells);
    cells.resize(std::min<std::size_t>(cells.size(), 64));
    all.insert(all.end(), cells.begin(), cells.end());
  }
  return all;
}

double share_of_digits_in_numbers(std::span<const std::string_view> cells) {
  double all = 0;
  double in_numbers = 0;
  for (const std::string_view cell : cells) {
    const auto digits = static_cast<double>(std::ranges::count_if(cell, is_digit));
    all += digits;
    if (digits > 0 && (is_number(cell, '.') || is_number(cell, ','))) in_numbers += digits;
  }
  return all > 0 ? in_numbers / all : 0;
}

/// "12,345" may be one number or two. It is two under two names, or if one of them keeps rising.
bool commas_part_whole_numbers(std::span<const std::string_view> lines) {
  std::vector<std::string_view> cells;
  std::array<double, 2> last{};
  std::array<std::size_t, 2> rises{};
  std::size_t pairs = 0;
  bool named = false;
  for (const std::string_view line : lines) {
    split_cells(line, ',', cells);
    if (cells.size() < 2) continue;
    const std::array pair{to_number(cells[0]), to_number(cells[1])};
    if (!pair[0] || !pair[1]) {
      if (pairs == 0) named = !pair[0] && !pair[1] && cells.size() == 2;
      continue;
    }
    if (cells[1].size() > 1 && cells[1][0] == '0') return false;
    for (std::size_t k = 0; k < 2; ++k) {
      rises[k] += *pair[k] > last[k] ? 1 : 0;
      last[k] = *pair[k];
    }
    ++pairs;
  }
  return 2 * pairs > lines.size() && (named || 5 * std::max(rises[0], rises[1]) > 4 * pairs);
}

char find_separator(std::span<const std::string_view> lines) {
  // A comma and a space also occur inside cells, so they come last, and must do this much better.
  constexpr double margin = 1.01, margin_of_space = 1.1;
  const auto late = lines.subspan(lines.size() / 2);  // which is free of titles and notes
  char best = '\t';
  double best_share = -1;
  for (const char mark : {'\t', ';', '|', ',', ' '}) {
    const double share = share_of_digits_in_numbers(all_cells(late, mark));
    if (share <= (mark == ' ' ? margin_of_space : margin) * best_share) continue;
    best = mark;
    best_share = share;
  }
  const bool one_column = std::ranges::none_of(
      late, [&](auto line) { return trim(line).find(best) != std::string_view::npos; });
  return one_column && commas_part_whole_numbers(lines) ? ',' : best;
}

}  // namespace

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  if (separator == ' ') line = trim(line);
  for (;;) {
    while (!line.empty() && (line[0] == ' ' || (line[0] == '\t' && separator != '\t'))) {
      line.remove_prefix(1);
    }
    const std::size_t quote_end =
        line.starts_with('"') ? closing_quote(line) : std::string_view::npos;
    const std::size_t from = quote_end == std::string_view::npos ? 0 : quote_end;
    const std::size_t end = separator == ' ' ? end_of_word(line, from) : line.find(separator, from);
    const std::string_view cell = trim(line.substr(0, end));
    cells.push_back(from > 0 && from + 1 == cell.size() ? trim(cell.substr(1, from - 1)) : cell);
    if (end == std::string_view::npos) return;
    line.remove_prefix(end + 1);
  }
}

std::vector<std::string_view> split_names(std::string_view line, std::size_t count) {
  const auto is_name = [](std::string_view cell) {
    return parse_heading(cell).role != Role::unknown;
  };
  const auto fit = [&](const std::vector<std::string_view>& names) {
    return count > 1 && names.size() == count && is_name(names[0]) && is_name(names[1]);
  };
  std::vector<std::string_view> names;
  for (const char separator : {'\t', ';', ',', ' '}) {
    split_cells(line, separator, names);
    if (fit(names)) return names;
  }
  names = phrases(line);
  return fit(names) ? names : std::vector<std::string_view>();
}

char find_decimal(std::span<const std::string_view> cells, Choices& choices) {
  if (choices.decimal) return *choices.decimal;
  int votes_for_comma = 0;
  std::string_view either;
  for (const std::string_view cell : cells) {
    const bool point = is_number(cell, '.');
    const bool comma = is_number(cell, ',');
    votes_for_comma += static_cast<int>(comma) - static_cast<int>(point);
    if (point && comma && cell.find(',') != std::string_view::npos) either = cell;
  }
  if (votes_for_comma == 0 && !either.empty()) {
    choices.refuse(
        "the comma in {} may mark decimals or thousands: give --decimal comma or "
        "--decimal point",
        quote(either));
  }
  if (votes_for_comma <= 0) return '.';
  choices.decimal.decide(',', "the numbers read only that way");
  return ',';
}

std::pair<char, char> find_dialect(std::span<const std::string_view> lines, Choices& choices) {
  const char separator = choices.separator ? *choices.separator : find_separator(lines);
  const std::vector<std::string_view> cells = all_cells(lines, separator);
  if (cells.size() > lines.size())
    choices.separator.decide(separator, "it parts the lines into numbers");
  return {separator, find_decimal(cells, choices)};
}

}  // namespace pendula::recording

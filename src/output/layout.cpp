#include "output/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "problem/lists.hpp"

namespace pendula::output {
namespace {

constexpr std::size_t prose_width = 100;
constexpr std::size_t table_width = 120;
constexpr std::string_view no_figure = "-";

/// In characters, for UTF-8.
std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

std::string spaces(std::size_t count) { return fmt::format("{:{}}", "", count); }

bool has_unit(const std::string& unit) { return !unit.empty() && unit != "1"; }

std::size_t whole_digits(const std::string& number) {
  return std::min(number.find_first_of(".e"), number.size());
}

/// The header, the unit, a rule and the cells, all of one width.
std::vector<std::string> padded_lines(const TextColumn& column, bool unit_row) {
  std::vector<std::string> cells;
  std::size_t point = 0;
  for (const std::string& cell : column.cells) point = std::max(point, whole_digits(cell));
  std::size_t cell_width = 0;
  for (const std::string& cell : column.cells) {
    cells.push_back(column.numeric ? spaces(point - whole_digits(cell)) + cell : printable(cell));
    cell_width = std::max(cell_width, width_of(cells.back()));
  }

  std::vector<std::string> lines{printable(column.header)};
  if (unit_row) lines.push_back(has_unit(column.unit) ? column.unit : "");
  const std::size_t width = std::max({cell_width, width_of(lines.front()), width_of(lines.back())});
  lines.emplace_back(width, '-');
  for (const std::string& cell : cells) lines.push_back(cell + spaces(cell_width - width_of(cell)));
  for (std::string& line : lines) {
    line.insert(column.numeric ? 0 : line.size(), width - width_of(line), ' ');
  }
  return lines;
}

std::string side_by_side(const std::vector<std::vector<std::string>>& columns) {
  std::string text;
  for (std::size_t row = 0; row < columns.front().size(); ++row) {
    std::string line;
    for (const std::vector<std::string>& column : columns) line += "  " + column.at(row);
    line.erase(line.find_last_not_of(' ') + 1);
    if (!line.empty()) text += line + '\n';
  }
  return text;
}

}  // namespace

std::string figure(double value, int digits) {
  if (std::isnan(value)) return std::string(no_figure);
  if (value == 0) return "0";
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  std::string scientific = fmt::format("{:.{}e}", value, digits - 1);
  const int power = std::stoi(scientific.substr(scientific.find('e') + 1));
  if (power < -4 || power > 6) return scientific;
  return fmt::format("{:.{}f}", value, std::max(0, digits - 1 - power));
}

std::string decimal(double value, int places) {
  if (std::isnan(value)) return std::string(no_figure);
  const std::string text = fmt::format("{:.{}f}", value, places);
  const bool negative_zero = text.starts_with('-') && text.find_first_not_of("-0.") == text.npos;
  return negative_zero ? text.substr(1) : text;
}

std::string figure_beside(double value, double sigma) {
  if (!(sigma > 0) || !std::isfinite(value) || value == 0) return figure(value, 5);
  const double digits = std::floor(std::log10(std::abs(value))) - std::floor(std::log10(sigma)) + 2;
  return figure(value, static_cast<int>(std::clamp(digits, 4.0, 8.0)));
}

std::string grouped(std::size_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string with_unit(const std::string& number, const std::string& unit) {
  return has_unit(unit) ? number + " " + unit : number;
}

std::string equations(const std::vector<problem::Measure>& measures) {
  const auto parts = transformed(measures, [](const problem::Measure& found) {
    return fmt::format("{} = {}", found.name,
                       with_unit(fmt::format("{:.6g}", found.value), found.unit));
  });
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string printable(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(
      safe, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return safe;
}

std::string wrapped(std::string_view text, std::size_t width, std::size_t indent,
                    std::size_t later) {
  std::string done;
  std::istringstream words(printable(text));
  std::string line;
  std::getline(words, line, ' ');
  line.insert(0, spaces(indent));
  for (std::string word; std::getline(words, word, ' ');) {
    if (width_of(line) + 1 + width_of(word) > width) {
      done += std::exchange(line, spaces(later) + word) + '\n';
    } else {
      line += " " + word;
    }
  }
  return done + line;
}

std::string paragraph(std::string_view text, std::size_t indent) {
  return wrapped(text, prose_width, indent, 2) + '\n';
}

TextColumn text_column(const problem::Column& column, std::optional<int> places) {
  TextColumn shown{column.name, column.unit, column.texts.empty(), column.texts};
  if (column.name == "unit") std::ranges::replace(shown.cells, std::string("1"), std::string());
  const int digits = column.name == "sigma" ? 2 : column.name == "value" ? 7 : 4;
  const bool integers = std::ranges::all_of(column.numbers, [](double value) {
    return std::isnan(value) || (value == std::round(value) && std::abs(value) < 1e15);
  });
  for (const double value : column.numbers) {
    shown.cells.push_back(places || integers ? decimal(value, places.value_or(0))
                                             : figure(value, digits));
  }
  return shown;
}

std::string lay_out(const std::vector<TextColumn>& columns) {
  const bool unit_row = std::ranges::any_of(columns, has_unit, &TextColumn::unit);
  const auto blank = [](const std::string& cell) { return cell.empty() || cell == no_figure; };
  std::string text;
  std::vector<std::vector<std::string>> block;
  std::size_t width = 0;
  for (const TextColumn& column : columns) {
    if (std::ranges::all_of(column.cells, blank)) continue;
    std::vector<std::string> lines = padded_lines(column, unit_row);
    if (block.size() > 1 && width + 2 + width_of(lines.front()) > table_width) {
      text += side_by_side(block) + '\n';
      block.resize(1);
      width = 2 + width_of(block.front().front());
    }
    width += 2 + width_of(lines.front());
    block.push_back(std::move(lines));
  }
  return block.empty() ? text : text + side_by_side(block);
}

std::string terminal_tables(const problem::Findings& findings) {
  std::string text;
  for (const problem::Table& table : findings.tables) {
    if (table.reach != problem::Table::Reach::terminal) continue;
    const auto columns = transformed(table.columns, [&](const problem::Column& column) {
      if (table.name == "correlations") return text_column(column, 3);
      return column.name == "share" ? text_column(column, 1) : text_column(column);
    });
    const std::string body = lay_out(columns);
    if (!body.empty())
      text += "\n" + paragraph(table.title.empty() ? table.name : table.title) + body;
  }
  return text;
}

}  // namespace pendula::output

#include "recording/decode/cell.hpp"

#include <algorithm>
#include <ctime>
#include <optional>
#include <string>

#include "recording/text.hpp"

namespace pendula::recording {
namespace {

bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::optional<double> plain_number(std::string_view text, char decimal) {
  if (decimal == '.') return to_number(text);
  char copy[64];
  if (text.size() > sizeof copy || text.find('.') != std::string_view::npos) return {};
  std::ranges::replace_copy(text, copy, ',', '.');
  return to_number({copy, text.size()});
}

/// As "1,234,567.8" and "1'234" are: a mark may stand before each group of three digits.
std::optional<double> grouped_number(std::string text, char decimal) {
  const auto is_mark = [&](char c) { return c == '\'' || c == (decimal == '.' ? ',' : '.'); };
  const std::size_t begin = text.starts_with('-') ? 1 : 0;
  const std::size_t point = std::min(text.find(decimal), text.size());
  std::size_t end = point;  // of the leading group, once the others are joined to it
  for (; end > begin + 4 && is_mark(text[end - 4]) && all_digits(text.substr(end - 3, 3)); end -= 4)
    text.erase(end - 4, 1);
  const std::string leading = text.substr(begin, end - begin);
  if (end < point && (!all_digits(leading) || leading.size() > 3 || leading[0] == '0')) return {};
  return plain_number(text, decimal);
}

/// Seconds from "mm:ss.f" or "hh:mm:ss.f".
std::optional<double> clock_time(std::string_view text, char decimal) {
  const std::vector<std::string> parts = split(text, ':');
  if (parts.size() < 2 || parts.size() > 3) return {};
  double minutes = 0;
  for (std::size_t k = 0; k + 1 < parts.size(); ++k) {
    if (!all_digits(parts[k]) || parts[k].size() > 4) return {};
    minutes = 60 * minutes + *to_number(parts[k]);
  }
  const std::string& last = parts.back();
  const auto seconds =
      last.find('.') != std::string::npos ? to_number(last) : plain_number(last, decimal);
  if (!seconds || !is_digit(last[0]) || *seconds >= 61) return {};
  return 60 * minutes + *seconds;
}

/// Seconds from an ISO 8601 date and time. Only differences matter, so a zone is ignored.
std::optional<double> date_time(std::string_view text, char decimal) {
  constexpr std::time_t year_2020 = 1'577'836'800;  // counting from it keeps the microseconds
  const std::string day(text.substr(0, 10));
  std::tm date{};
  if (text.size() < 19 || strptime(day.c_str(), "%Y-%m-%d", &date) != day.c_str() + 10) return {};
  text.remove_prefix(11);
  const std::size_t zone = std::min(text.find_first_of("Z+- "), text.size());
  if (text.find_first_not_of("Z+- 0123456789:UTC", zone) != std::string_view::npos) return {};
  const auto seconds = clock_time(text.substr(0, zone), decimal);
  if (!seconds) return {};
  return static_cast<double>(timegm(&date) - year_2020) + *seconds;
}

bool means_missing(std::string_view text) {
  std::string word = lower(text);
  if (word.starts_with('#')) {
    return word.ends_with('!') || among(word, "#n/a #nv #name?");
  }
  if (word.size() > 1 && (word[0] == '-' || word[0] == '+')) word.erase(0, 1);
  return among(word, "nan nan(ind) inf infinity ∞ ovf na n/a n.a. null none - -- ? �");
}

}  // namespace

Cell parse_cell(std::string_view text, char decimal) {
  if (text.empty()) return {};
  if (const auto value = plain_number(text, decimal)) return {Cell::Kind::number, *value};
  // What is not a plain number is rare, so the rest may be slow.
  constexpr std::size_t longest = 96;  // of a labelled number with its unit
  if (text.size() > longest) return {Cell::Kind::text};
  if (means_missing(text)) return {Cell::Kind::missing};
  if (std::ranges::none_of(text, is_digit)) return {Cell::Kind::text};
  for (const auto parse : {date_time, clock_time}) {
    if (const auto seconds = parse(text, decimal)) {
      return {Cell::Kind::number, *seconds, parse_unit("s")};
    }
  }
  Cell cell{Cell::Kind::number};
  if (const std::size_t mark = text.find_first_of(":="); mark != std::string_view::npos) {
    cell.label = trim(text.substr(0, mark));
    if (cell.label.empty() || is_digit(cell.label[0])) return {Cell::Kind::text};
    text = trim(text.substr(mark + 1));
  }
  std::string digits(text);
  for (const char* minus : {"−", "–"}) replace_all(digits, minus, "-");
  for (const char* space : {"\u00A0", "\u202F"}) replace_all(digits, space, "'");
  while (digits.ends_with('\'')) digits.pop_back();
  const std::size_t end = digits.find_last_of("0123456789") + 1;
  if (end < digits.size()) {
    cell.unit = parse_unit(digits.substr(end + (digits[end] == '\'' ? 1 : 0)));
    if (cell.unit.dimension == Dimension::unknown) return {Cell::Kind::text};
  }
  const auto value = grouped_number(digits.substr(0, end), decimal);
  if (!value) return {Cell::Kind::text};
  cell.value = *value;
  return cell;
}

}  // namespace pendula::recording

// The one file that knows toml++.
#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "study/value.hpp"
#include "support/refusal.hpp"

namespace pendula::study {
namespace {

Value convert(const toml::node& node, const std::string& key, const std::string& file) {
  Value value{.key = key, .place = fmt::format("{}:{}", file, node.source().begin.line)};
  if (const toml::table* table = node.as_table()) {
    value.kind = Value::Kind::table;
    // toml++ sorts the keys, but a sweep's axes keep the order in which they were written.
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [name, child] : *table) entries.emplace_back(&name, &child);
    std::ranges::sort(entries, std::less(), [](auto entry) { return entry.first->source().begin; });
    for (const auto& [name, child] : entries) {
      value.children.push_back(convert(*child, std::string(name->str()), file));
    }
  } else if (const toml::array* array = node.as_array()) {
    value.kind = Value::Kind::list;
    for (const toml::node& child : *array) value.children.push_back(convert(child, key, file));
  } else if (const auto* string = node.as_string()) {
    value.kind = Value::Kind::string;
    value.content = string->get();
  } else if (const auto* number = node.as_floating_point()) {
    value.content = fmt::to_string(number->get());
  } else if (const auto* integer = node.as_integer()) {
    value.content = fmt::to_string(integer->get());
  } else {
    std::ostringstream text;
    text << toml::toml_formatter(node);
    value.content = text.str();
  }
  return value;
}

std::string line_of(const std::string& text, std::size_t number) {
  std::istringstream lines(text);
  std::string line;
  while (number-- > 0 && std::getline(lines, line)) continue;
  return line;
}

/// The usual reasons why a line typed by hand is not TOML.
std::string_view advice(std::string_view line) {
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  if (has("“") || has("”") || has("‘") || has("’")) return "use straight quotes";
  if (has("\u00a0")) return "the line holds a no-break space: type a plain one";
  if (has("−") || has("–")) return "type a minus sign as a plain hyphen";
  if (has("\\")) return "write a path with / between its folders";
  for (std::size_t i = 1; i + 1 < line.size(); ++i) {
    const auto digit = [&](std::size_t at) { return line[at] >= '0' && line[at] <= '9'; };
    if (line[i] == ',' && digit(i - 1) && digit(i + 1)) return "write decimals with a point";
    if (line[i] == '.' && line[i - 1] == ' ' && digit(i + 1)) return "write 0.5, not .5";
  }
  return "a line reads key = value, with texts in quotes and numbers without units";
}

std::string with_line_feeds(std::string text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r') text[i] = text[i + 1] == '\n' ? ' ' : '\n';
  }
  return text;
}

/// Just past the string or the comment that begins at `first`.
std::size_t end_of_text(std::string_view text, std::size_t first) {
  if (text[first] == '#') return std::min(text.find('\n', first), text.size());
  const std::string triple(3, text[first]);
  const std::string quote = text.substr(first).starts_with(triple) ? triple : triple.substr(2);
  std::size_t end = first + quote.size();
  while (end < text.size() && !text.substr(end).starts_with(quote)) {
    end += quote[0] == '"' && text[end] == '\\' ? 2 : 1;
  }
  // Up to two quotes may stand just inside a closing triple.
  const std::size_t past = quote.size() == 1 ? end + 1 : text.find_first_not_of(quote[0], end);
  return std::min(past, text.size());
}

/// toml++ limits how deeply values nest, but follows the parts of a dotted key until the stack
/// ends.
void check_key_depth(std::string_view text, const std::string& file) {
  constexpr int most_key_parts = 16;
  int parts = 1;
  for (std::size_t at = 0; at < text.size();) {
    const char letter = text[at];
    if (letter == '=' || letter == ',' || letter == '\n') parts = 1;
    if (letter == '.' && ++parts > most_key_parts) {
      refuse("{}:{}: a key has too many dotted parts; the limit is {}", file,
             1 + std::ranges::count(text.substr(0, at), '\n'), most_key_parts);
    }
    at = letter == '"' || letter == '\'' || letter == '#' ? end_of_text(text, at) : at + 1;
  }
}

}  // namespace

Value parse_toml(const std::string& utf8, const std::string& file) {
  const std::string text = with_line_feeds(utf8);
  check_key_depth(text, file);
  try {
    return convert(toml::parse(text, file), "", file);
  } catch (const toml::parse_error& error) {
    const std::size_t number = error.source().begin.line;
    const std::string line = line_of(text, number);
    refuse("{}:{}: not valid TOML ({}); {}\n  {:.200}", file, number, error.description(),
           advice(line), line);
  }
}

}  // namespace pendula::study

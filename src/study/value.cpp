#include "study/value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "pendula/error.hpp"
#include "recording/text.hpp"
#include "support/suggestion.hpp"

namespace pendula::study {
namespace {

std::string shown(const Value& value) {
  if (value.kind == Value::Kind::word) return value.content;
  if (value.kind == Value::Kind::string) return quote(value.content);
  const bool table = value.kind == Value::Kind::table;
  std::string inside;
  for (const Value& child : value.children) {
    if (!inside.empty()) inside += ", ";
    if (inside.size() > 60) {
      inside += "...";
      break;
    }
    inside += (table ? child.key + " = " : "") + shown(child);
  }
  return table ? "{ " + inside + " }" : "[" + inside + "]";
}

}  // namespace

void Value::refuse(std::string_view rule) const {
  if (place.empty()) throw InputError(fmt::format("{} {}: {}", key, content, rule));
  throw InputError(fmt::format("{}: {} = {}: {}", place, key, shown(*this), rule));
}

const std::string& Value::text() const {
  if (kind == Kind::list) refuse("must be one value, not a list");
  if (kind == Kind::table) refuse("must be one value, not a table");
  return content;
}

double Value::number(Sign sign) const {
  const std::optional<double> result = recording::to_number(recording::trim(text()));
  if (!result) refuse("must be a finite number, with a decimal point and no unit");
  if (sign == Sign::positive && result <= 0) refuse("must be above 0");
  if (sign == Sign::nonnegative && result < 0) refuse("must be at least 0");
  return *result;
}

std::uint64_t Value::whole(std::uint64_t least, std::uint64_t most) const {
  std::string_view digits = recording::trim(text());
  if (digits.starts_with('+')) digits.remove_prefix(1);
  std::uint64_t result = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), result);
  if (error != std::errc() || end != digits.data() + digits.size() || result < least ||
      result > most)
    refuse(fmt::format("must be a whole number from {} to {}", least, most));
  return result;
}

bool Value::boolean() const { return choice({"false", "true"}) == 1; }

std::size_t Value::choice(const std::vector<std::string_view>& choices) const {
  const auto found = std::ranges::find(choices, recording::lower(recording::trim(text())));
  if (found == choices.end()) refuse(fmt::format("must be one of {}", fmt::join(choices, ", ")));
  return found - choices.begin();
}

std::vector<Value> Value::items() const {
  return kind == Kind::list ? children : std::vector{*this};
}

std::vector<Value> Value::words() const {
  std::vector<Value> result;
  for (const Value& item : items()) {
    for (const std::string& word : recording::split(item.text(), ',')) {
      result.push_back({item.kind, key, item.place, word});
    }
  }
  return result;
}

void Value::allow(const std::vector<std::string_view>& keys) const {
  if (kind != Kind::table) refuse(fmt::format("must be a table of {}", fmt::join(keys, ", ")));
  for (const Value& child : children) {
    if (std::ranges::find(keys, child.key) != keys.end()) continue;
    throw InputError(fmt::format("{}: unknown key '{}'{}; {}", child.place, child.key,
                                 key.empty() ? "" : " in " + key,
                                 support::suggest(child.key, keys)));
  }
}

const Value* Value::find(std::string_view name) const {
  if (kind != Kind::table) return nullptr;
  const auto found = std::ranges::find(children, name, &Value::key);
  return found == children.end() ? nullptr : &*found;
}

const Value& Value::at(std::string_view name) const {
  const Value* value = find(name);
  if (value == nullptr) refuse(fmt::format("needs the key '{}'", name));
  return *value;
}

std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char letter : text) {
    if (letter < 0x20 || letter == 0x7f) {
      result += fmt::format("\\u{:04X}", letter);
      continue;
    }
    if (letter == '"' || letter == '\\') result += '\\';
    result += static_cast<char>(letter);
  }
  return result + '"';
}

std::string write_literal(const std::string& text) {
  const std::optional<double> number = recording::to_number(text);
  return number && fmt::to_string(*number) == text ? text : quote(text);
}

}  // namespace pendula::study

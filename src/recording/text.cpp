#include "recording/text.hpp"

#include <fmt/format.h>
#include <unicode/errorcode.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>
#include <span>

#include "support/refusal.hpp"

namespace pendula::recording {
namespace {

/// Text that ICU does not find to be Unicode is Windows-1252. It tells its other charsets by the
/// words of a language, and would take the UTF-8 of an English comment for one of them.
std::string charset_of(std::string_view start, icu::ErrorCode& status) {
  constexpr int no_evidence = 10;  // ICU's confidence that any text without zeros is UTF-16
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(status));
  ucsdet_setText(detector.getAlias(), start.data(), std::ssize(start), status);
  std::int32_t count = 0;
  const UCharsetMatch* const* matches = ucsdet_detectAll(detector.getAlias(), &count, status);
  for (const UCharsetMatch* match : std::span(matches, count)) {
    const std::string_view name = ucsdet_getName(match, status);
    if (among(name, "UTF-8 UTF-16LE UTF-16BE") && ucsdet_getConfidence(match, status) > no_evidence)
      return std::string(name);
  }
  return "windows-1252";
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> items;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    items.emplace_back(trim(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return items;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

bool among(std::string_view word, std::string_view words) {
  return std::ranges::any_of(std::views::split(words, ' '),
                             [&](const auto& item) { return std::ranges::equal(item, word); });
}

std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return {};
  return value;
}

std::string quote(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 48);
  while (size > 0 && size < text.size() && U8_IS_TRAIL(text[size])) --size;
  std::string shown(text.substr(0, size));
  std::ranges::replace_if(
      shown, [](char c) { return c >= 0 && c < ' '; }, ' ');
  return fmt::format("'{}{}'", shown, size < text.size() ? "..." : "");
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string to_utf8(std::string_view bytes) {
  icu::ErrorCode status;
  const std::string charset = charset_of(bytes.substr(0, 1 << 18), status);
  const auto convert = [&](std::string& text) {
    status.reset();
    return ucnv_convert("UTF-8", charset.c_str(), text.data(), std::ssize(text), bytes.data(),
                        std::ssize(bytes), status);
  };
  std::string text;
  text.resize(std::max(convert(text), 0));  // with no room, it only measures
  convert(text);
  if (status.isFailure() != 0) refuse("the text is too long, at over 2 GiB in UTF-8");
  if (text.starts_with("\uFEFF")) text.erase(0, 3);
  return text;
}

}  // namespace pendula::recording

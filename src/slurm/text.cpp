#include "slurm/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <iomanip>
#include <ranges>
#include <sstream>

#include "pendula/error.hpp"
#include "recording/text.hpp"

namespace pendula::slurm {
namespace {

bool is_plain(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return (c < 128 && std::isalnum(c) != 0) ||
           std::string_view("_-+=.,:/@%").find(c) != std::string_view::npos;
  });
}

bool is_control(unsigned char c) { return c < ' ' || c == 127; }

/// The numbers between colons; empty if anything else is there.
std::vector<long> clock_fields(std::string_view text) {
  std::vector<long> fields;
  for (const std::string& field : recording::split(text, ':')) {
    if (field.empty() || field.size() > 9 || !std::ranges::all_of(field, recording::is_digit))
      return {};
    fields.push_back(std::stol(field));
  }
  return fields;
}

}  // namespace

std::string shell_word(std::string_view text) {
  if (is_plain(text)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

std::string shell_words(const std::vector<std::string>& texts) {
  return fmt::to_string(fmt::join(std::views::transform(texts, shell_word), " "));
}

std::pair<std::string, std::string> split_option(std::string_view option) {
  const std::size_t end_of_name = std::min(option.find_first_of("= "), option.size());
  return {std::string(option.substr(0, end_of_name)),
          std::string(option.substr(std::min(end_of_name + 1, option.size())))};
}

std::string directive(std::string_view option, std::string_view key) {
  if (std::ranges::any_of(option, is_control)) {
    throw InputError(fmt::format(
        "{}: {:?} holds a control character, which an option of sbatch cannot", key, option));
  }
  const std::size_t end_of_name = split_option(option).first.size();
  if (!option.starts_with('-') || !is_plain(option.substr(0, end_of_name))) {
    throw InputError(
        fmt::format("{}: '{}' must be one option of sbatch, such as --qos=long", key, option));
  }
  if (end_of_name == option.size() || is_plain(option.substr(end_of_name + 1))) {
    return fmt::format("#SBATCH {}\n", option);
  }
  std::ostringstream value;
  value << std::quoted(option.substr(end_of_name + 1));
  return fmt::format("#SBATCH {}{}\n", option.substr(0, end_of_name + 1), value.str());
}

std::optional<long> limit_seconds(std::string_view time) {
  if (recording::among(recording::lower(time), "unlimited infinite")) return std::nullopt;
  const std::size_t dash = time.find('-');
  const bool has_days = dash != std::string_view::npos;
  const std::vector<long> days = has_days ? clock_fields(time.substr(0, dash)) : std::vector{0L};
  const std::vector<long> fields = clock_fields(has_days ? time.substr(dash + 1) : time);
  if (days.size() != 1 || fields.empty() || fields.size() > 3) {
    throw InputError(fmt::format(
        "time: '{}' must be a limit as sbatch takes it: minutes, H:MM:SS or D-H:MM:SS", time));
  }
  constexpr std::array units{3600L, 60L, 1L};
  // Without days, one or two numbers begin with the minutes.
  std::size_t unit = has_days || fields.size() == 3 ? 0 : 1;
  long seconds = days.front() * 86400;
  for (const long field : fields) seconds += field * units.at(unit++);
  return seconds == 0 ? std::nullopt : std::optional(seconds);
}

}  // namespace pendula::slurm

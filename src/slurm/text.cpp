#include "slurm/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <iomanip>
#include <ranges>
#include <regex>
#include <sstream>

#include "recording/text.hpp"
#include "support/refusal.hpp"

namespace pendula::slurm {
namespace {

bool is_plain(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return (c < 128 && std::isalnum(c) != 0) ||
           std::string_view("_-+=.,:/@%").find(c) != std::string_view::npos;
  });
}

bool is_control(unsigned char c) { return c < ' ' || c == 127; }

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
    refuse("{}: {:?} holds a control character, which an option of sbatch cannot", key, option);
  }
  const std::size_t end_of_name = split_option(option).first.size();
  if (!option.starts_with('-') || !is_plain(option.substr(0, end_of_name))) {
    refuse("{}: '{}' must be one option of sbatch, such as --qos=long", key, option);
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
  static const std::regex form(R"((?:(\d{1,9})-)?(\d{1,9})(?::(\d{1,9}))?(?::(\d{1,9}))?)");
  std::match_results<std::string_view::iterator> parts;
  if (!std::regex_match(time.begin(), time.end(), parts, form)) {
    refuse("time: '{}' must be a limit as sbatch takes it: minutes, H:MM:SS or D-H:MM:SS", time);
  }
  const auto field = [&](int i) { return parts[i].matched ? std::stol(parts[i]) : 0; };
  // Without days, one or two numbers begin with the minutes.
  const long seconds = parts[1].matched || parts[4].matched
                           ? 86400 * field(1) + 3600 * field(2) + 60 * field(3) + field(4)
                           : 60 * field(2) + field(3);
  return seconds == 0 ? std::nullopt : std::optional(seconds);
}

}  // namespace pendula::slurm

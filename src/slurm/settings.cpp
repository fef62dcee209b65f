// Completes the keys of [slurm] from the options in `extra`, and from the command.
#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <optional>
#include <utility>

#include "slurm/script.hpp"
#include "slurm/text.hpp"
#include "study/value.hpp"

namespace pendula::slurm {
namespace {

/// Of `--name=value`, `--name value`, `-n value` or `-nvalue`.
std::optional<std::string> value_of(const std::string& option, std::string_view name,
                                    std::string_view letter) {
  const auto [head, value] = split_option(option);
  if (head == name || (!letter.empty() && head == letter)) return value;
  if (!letter.empty() && option.starts_with(letter)) return option.substr(letter.size());
  return std::nullopt;
}

}  // namespace

void move_extra_to_keys(study::Slurm& settings) {
  std::erase_if(settings.extra, [&](const std::string& option) {
    const auto text = [&](std::string& key, std::string_view name, std::string_view letter) {
      const auto value = value_of(option, name, letter);
      if (value) key = *value;
      return value.has_value();
    };
    const auto count = [&](int& key, std::string_view name, std::string_view letter) {
      const auto value = value_of(option, name, letter);
      const std::string place = fmt::format("extra: '{}' gives", option);
      if (value) key = study::Value{.key = place, .content = *value}.whole(1, INT_MAX);
      return value.has_value();
    };
    return text(settings.time, "--time", "-t") || text(settings.memory, "--mem", "") ||
           text(settings.partition, "--partition", "-p") ||
           text(settings.account, "--account", "-A") || count(settings.ranks, "--ntasks", "-n") ||
           count(settings.threads, "--cpus-per-task", "-c");
  });
}

std::string match_gpus(study::Slurm& settings, integrate::Device device, bool by_flag,
                       std::vector<std::string>& command) {
  const bool on_gpu = device == integrate::Device::gpu;
  // A fit gains from a GPU only with very many starts, so it takes one only by the flag.
  if (by_flag ? !on_gpu : command.front() != "sweep") {
    if (std::exchange(settings.gpus, 0) == 0) return "";
    return support::diagnostic_line(
        Code::unused_gpu, "the job asks for no GPU, since the command runs without --device gpu");
  }
  if (!on_gpu) {
    if (settings.gpus > 0) command.insert(command.end(), {"--device", "gpu"});
  } else if (settings.gpus == 0) {
    settings.gpus = std::max({1, settings.ranks, settings.nodes});
  }
  return "";
}

}  // namespace pendula::slurm

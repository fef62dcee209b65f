#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "search/stage.hpp"

namespace pendula::analysis {

using Payloads = std::vector<search::Payload>;

/// One stage in which fit number i has counts[i] tasks. The results come as [fit][task].
inline std::vector<Payloads> gather_by_fit(
    search::Runner& runner, const std::string& name, const std::vector<std::size_t>& counts,
    const std::function<search::Payload(std::size_t fit, std::size_t task)>& run) {
  std::vector<std::pair<std::size_t, std::size_t>> tasks;
  for (std::size_t fit = 0; fit < counts.size(); ++fit) {
    for (std::size_t task = 0; task < counts[fit]; ++task) tasks.emplace_back(fit, task);
  }
  std::vector<Payloads> results(counts.size());
  if (tasks.empty()) return results;
  Payloads all = runner.gather(
      {name, tasks.size(), [&](std::size_t i) { return run(tasks[i].first, tasks[i].second); }});
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    results[tasks[i].first].push_back(std::move(all[i]));
  }
  return results;
}

}  // namespace pendula::analysis

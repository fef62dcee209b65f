#include "analysis/planning/release_sets.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/uncertainty/quadratic.hpp"

namespace pendula::analysis {
namespace {

using Members = std::vector<const Release*>;

/// The set with its member number `place` replaced, or added, by the best of the family.
ReleaseSet with_best_at(const Members& members, std::size_t place, const Members& family) {
  ReleaseSet best;
  for (const Release* release : family) {
    Members trial = members;
    trial.resize(std::max(trial.size(), place + 1));
    trial[place] = release;
    if (std::ranges::count(trial, release) > 1) continue;
    ReleaseSet set = assess(std::move(trial));
    if (best.members.empty() || set.worst < best.worst) best = std::move(set);
  }
  return best;
}

ReleaseSet grown(const Members& members, const Members& family) {
  ReleaseSet set = with_best_at(members, members.size(), family);
  for (bool improved = !members.empty(); improved;) {
    improved = false;
    for (std::size_t place = 0; place < set.members.size(); ++place) {
      ReleaseSet other = with_best_at(set.members, place, family);
      if (!(other.worst < set.worst)) continue;
      set = std::move(other);
      improved = true;
    }
  }
  std::ranges::sort(set.members, {}, &Release::node);
  return set;
}

}  // namespace

ReleaseSet assess(Members members) {
  const Eigen::VectorXd& truth = members.front()->truth;
  const std::vector<bool>& is_coefficient = members.front()->is_coefficient;
  const Eigen::Index n = truth.size();
  std::map<std::size_t, Eigen::MatrixXd> by_rig;
  for (const Release* release : members) {
    const auto [entry, is_new] = by_rig.try_emplace(release->rig, release->information);
    if (!is_new) entry->second += release->information;
  }
  Eigen::MatrixXd information = Eigen::MatrixXd::Zero(n, n);
  for (const auto& [rig, own] : by_rig) {
    // What is left once the rig's other parameters are at their best. Their rows mean nothing.
    const Eigen::MatrixXd gain = own.lazyProduct(inverse(own, is_coefficient));
    information += own - gain.lazyProduct(own);
  }
  std::vector<bool> eliminated = is_coefficient;
  eliminated.flip();

  ReleaseSet set{std::move(members), inverse(information, eliminated).diagonal().cwiseSqrt()};
  for (Eigen::Index i = 0; i < n; ++i) {
    if (eliminated[i]) continue;
    if (!(set.sigma[i] > 0)) set.sigma[i] = HUGE_VAL;
    if (truth[i] != 0) set.worst = std::max(set.worst, set.sigma[i] / std::abs(truth[i]));
  }
  return set;
}

std::vector<ReleaseSet> best_sets(const std::vector<Release>& releases, std::size_t largest) {
  std::map<std::size_t, Members> families;
  for (const Release& release : releases) families[release.family].push_back(&release);
  std::vector<ReleaseSet> best;
  for (const auto& [number, family] : families) {
    ReleaseSet set;
    for (std::size_t place = 0; place < std::min(largest, family.size()); ++place) {
      set = grown(set.members, family);
      if (place == best.size()) best.push_back(set);
      if (set.worst < best[place].worst) best[place] = set;
    }
  }
  return best;
}

}  // namespace pendula::analysis

#include "analysis/motion/dynamics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "problem/parameters/layout.hpp"
#include "signal/oscillation.hpp"

namespace pendula::analysis {
namespace {

void add_links(problem::Table& table, std::string_view name, const std::string& unit,
               std::vector<std::vector<double>> values) {
  const auto links = static_cast<int>(values.size());
  for (int link = 0; link < links; ++link) {
    table.columns.push_back(
        {problem::state_name(name, links, link), unit, std::move(values[link])});
  }
}

/// The time that each sample stands for in an integral. What happens within a gap is unknown.
std::vector<double> sample_spans(const std::vector<double>& time) {
  std::vector<double> spans(time.size(), 0.0);
  if (time.size() < 2) return spans;
  const double gap = 20 * signal::sample_interval(time);
  for (std::size_t i = 1; i < time.size(); ++i) {
    const double interval = time[i] - time[i - 1];
    if (interval > gap) continue;
    spans[i - 1] += interval / 2;
    spans[i] += interval / 2;
  }
  return spans;
}

model::Kinematics kinematics_at(const model::Mechanics& mechanics, const problem::Motion& motion,
                                std::size_t sample) {
  model::Kinematics state;
  for (int link = 0; link < mechanics.links; ++link) {
    state.angle[link] = motion.angle[link][sample];
    state.rate[link] = motion.rate[link][sample];
  }
  state.acceleration = mechanics.accelerate(state.angle, state.rate);
  return state;
}

/// Sparse samples and gaps spoil the sum of the losses much more than their shares.
void scale_to_fall(std::vector<Loss>& losses, double fall) {
  double total = 0;
  for (const Loss& loss : losses) total += loss.energy;
  if (!(total * fall > 0)) return;
  for (Loss& loss : losses) loss.energy *= fall / total;
}

/// Each term's torque and the energy, at each sample. What each term takes goes to `losses`.
std::vector<problem::Column> energy_account(const search::Fit& fit, std::size_t run,
                                            const problem::Motion& motion,
                                            std::vector<Loss>& losses) {
  const problem::Run& source = fit.problem.spec().runs[run];
  const std::vector<double>& time = source.data.time;
  const model::Mechanics mechanics = fit.problem.mechanics(fit.point, source.rig, run);
  std::vector<problem::Column> torques;
  for (const model::Resistance& resistance : mechanics.resistances({})) {
    losses.push_back({resistance.term, resistance.joint, 0, mechanics.si});
    const std::string name = fmt::format("torque_{}", resistance.term->name);
    torques.push_back({problem::state_name(name, mechanics.links, resistance.joint),
                       mechanics.si ? "N m" : "1/s^2", std::vector<double>(time.size())});
  }
  std::vector<double> energy(time.size());
  const std::vector<double> spans = sample_spans(time);
  for (std::size_t i = 0; i < time.size(); ++i) {
    const model::Kinematics state = kinematics_at(mechanics, motion, i);
    energy[i] = mechanics.energy(state.angle, state.rate);
    const std::vector<model::Resistance> resistances = mechanics.resistances(state);
    for (std::size_t k = 0; k < resistances.size(); ++k) {
      torques[k].numbers[i] = resistances[k].torque;
      losses[k].energy += resistances[k].power * spans[i];
    }
  }

  double fall = 0;
  for (const problem::Segment& segment : fit.problem.segments()) {
    if (segment.run == run) fall += energy[segment.first] - energy[segment.last - 1];
  }
  scale_to_fall(losses, fall);
  torques.push_back({"energy", mechanics.si ? "J" : "1/s^2", std::move(energy)});
  return torques;
}

}  // namespace

std::vector<Loss> add_dynamics(problem::Findings& findings, const search::Fit& fit, std::size_t run,
                               problem::Motion motion) {
  const problem::Spec& spec = fit.problem.spec();
  const model::Family& family = spec.family();
  const recording::Series& data = spec.runs[run].data;
  std::vector<Loss> losses;
  std::vector<problem::Column> account;
  if (family.has_mechanics) account = energy_account(fit, run, motion, losses);

  problem::Table table{"motion", "The model at each sample"};
  std::vector<problem::Column>& columns = table.columns;
  columns.push_back({"time", "s", data.time});
  add_links(table, "angle", family.is_pendulum() ? "rad" : "", std::move(motion.angle));
  add_links(table, "rate", family.is_pendulum() ? "rad/s" : "", std::move(motion.rate));
  add_links(table, "state", "", std::move(motion.first_order));
  add_links(table, "fitted", data.unit(), std::move(motion.fitted));
  columns.insert(columns.end(), account.begin(), account.end());
  if (spec.is_segmented()) {
    std::vector<double> numbers;
    for (const problem::Segment& segment : fit.problem.segments()) {
      if (segment.run == run)
        numbers.resize(segment.last, numbers.empty() ? 1 : numbers.back() + 1);
    }
    numbers.resize(data.time.size(), missing);
    columns.push_back({"segment", "1", std::move(numbers)});
  }
  add(findings, std::move(table));
  add(findings, energy_shares(losses, problem::Table::Reach::json));
  return losses;
}

problem::Table energy_shares(const std::vector<Loss>& losses, problem::Table::Reach reach) {
  std::vector<Loss> sums;
  double total = 0;
  for (const Loss& loss : losses) {
    const auto same = std::ranges::find_if(
        sums, [&](const Loss& sum) { return sum.term == loss.term && sum.joint == loss.joint; });
    if (same == sums.end()) {
      sums.push_back(loss);
    } else {
      same->energy += loss.energy;
    }
    total += loss.energy;
  }
  problem::Table table{"energy_shares", "Where the model's energy went", reach};
  for (const Loss& sum : sums) {
    append(table, "term", std::string(sum.term->name));
    append(table, "joint", "1", sum.joint + 1);
    append(table, "energy", sum.si ? "J" : "1/s^2", sum.energy);
    append(table, "share", "%", 100 * sum.energy / total);
  }
  return table;
}

}  // namespace pendula::analysis

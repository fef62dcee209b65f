#include "analysis/motion/dynamics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "signal/sampling.hpp"

namespace pendula::analysis {
namespace {

void add_links(problem::Table& table, std::string_view name, const std::string& unit,
               std::vector<std::vector<double>> values) {
  for (std::size_t link = 0; link < values.size(); ++link) {
    table.columns.push_back(
        {model::state_name(name, values.size(), link), unit, std::move(values[link])});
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
  constexpr double resting_rate = 1e-10;  // rad/s: a joint that sticks keeps less, from rounding
  model::Kinematics state;
  for (int link = 0; link < mechanics.links; ++link) {
    state.angle[link] = motion.angle[link][sample];
    const double rate = motion.rate[link][sample];
    const double carrier = link > 0 ? state.rate[link - 1] : 0;
    state.rate[link] = std::abs(rate - carrier) < resting_rate ? carrier : rate;
  }
  state.acceleration = mechanics.accelerate(state.angle, state.rate);
  return state;
}

/// The last two columns of `energy_shares`.
void add_shares(problem::Table& table, const std::string& unit, const Eigen::VectorXd& losses) {
  for (const double loss : losses) {
    append(table, "energy", unit, loss);
    append(table, "share", "%", 100 * loss / losses.sum());
  }
}

/// Each term's torque and the energy, at each sample. What each term takes goes to `shares`.
std::vector<problem::Column> energy_account(const search::Fit& fit, std::size_t run,
                                            const problem::Motion& motion, problem::Table& shares) {
  const problem::Run& source = fit.problem.spec().runs[run];
  const std::vector<double> spans = sample_spans(source.data.time);
  const model::Mechanics mechanics = fit.problem.mechanics(fit.point, source.rig, run);
  std::vector<problem::Column> torques;
  for (const model::Resistance& resistance : mechanics.resistances({})) {
    append(shares, "term", std::string(resistance.term->name));
    append(shares, "joint", "1", resistance.joint + 1);
    const std::string name = fmt::format("torque_{}", resistance.term->name);
    torques.push_back({model::state_name(name, mechanics.links, resistance.joint),
                       mechanics.si ? "N m" : "1/s^2"});
  }
  problem::Column energy{"energy", mechanics.si ? "J" : "1/s^2"};
  Eigen::VectorXd losses = Eigen::VectorXd::Zero(std::ssize(torques));
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const model::Kinematics state = kinematics_at(mechanics, motion, i);
    energy.numbers.push_back(mechanics.energy(state.angle, state.rate));
    const model::PerLink held = mechanics.holding(state.angle, state.rate);
    for (Eigen::Index k = 0; const auto& resistance : mechanics.resistances(state, held)) {
      torques[k].numbers.push_back(resistance.torque);
      losses[k++] += resistance.power * spans[i];
    }
  }

  // Sparse samples and gaps spoil the sum of the losses much more than their shares.
  const double fall = sum_of(fit.problem.segments(), [&](const problem::Segment& part) {
    return part.run == run ? energy.numbers[part.first] - energy.numbers[part.last - 1] : 0;
  });
  if (losses.sum() * fall > 0) losses *= fall / losses.sum();
  add_shares(shares, energy.unit, losses);
  torques.push_back(std::move(energy));
  return torques;
}

}  // namespace

void add_dynamics(problem::Findings& findings, const search::Fit& fit, std::size_t run,
                  problem::Motion motion) {
  const problem::Spec& spec = fit.problem.spec();
  const model::Family& family = spec.family();
  const recording::Series& data = spec.runs[run].data;
  problem::Table shares{"energy_shares", "Where the model's energy went",
                        problem::Table::Reach::json};
  std::vector<problem::Column> account;
  if (family.has_mechanics) account = energy_account(fit, run, motion, shares);

  problem::Table table{"motion", "The model at each sample"};
  table.columns.push_back({"time", "s", data.time});
  add_links(table, "angle", family.is_pendulum() ? "rad" : "", std::move(motion.angle));
  add_links(table, "rate", family.is_pendulum() ? "rad/s" : "", std::move(motion.rate));
  add_links(table, "state", "", std::move(motion.first_order));
  add_links(table, "fitted", data.unit(), std::move(motion.fitted));
  add_links(table, "weight", "1", data.weight);
  std::ranges::move(account, std::back_inserter(table.columns));
  if (spec.is_segmented()) {
    std::vector<double> numbers;
    for (const problem::Segment& segment : fit.problem.segments()) {
      if (segment.run == run)
        numbers.resize(segment.last, numbers.empty() ? 1 : numbers.back() + 1);
    }
    numbers.resize(data.time.size(), missing);
    table.columns.push_back({"segment", "1", std::move(numbers)});
  }
  add(findings, std::move(table));
  add(findings, std::move(shares));
}

problem::Table energy_shares(const std::vector<RunReport>& runs, problem::Table::Reach reach) {
  const problem::Table* first = find_named(runs.front().findings.tables, "energy_shares");
  if (!first) return {};
  Eigen::VectorXd losses = Eigen::VectorXd::Zero(std::ssize(first->columns[0].texts));
  for (const RunReport& run : runs) losses += as_vector(numbers_of(run, first->name, "energy"));
  problem::Table table{first->name, first->title, reach, {first->columns[0], first->columns[1]}};
  add_shares(table, first->columns[2].unit, losses);
  return table;
}

}  // namespace pendula::analysis

// The two small-swing frequencies of two links: by the rig, by the fit, and in the recordings.
#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "analysis/motion/dynamics.hpp"

namespace pendula::analysis {
namespace {

constexpr double turn = 2 * std::numbers::pi;

/// Up to this angle, a swing's frequency is within half a percent of a small swing's.
constexpr double small_swing = 0.25;

/// The fitted constants, over B.
model::TwoLinkConstants fitted_constants(const search::Fit& fit) {
  const auto ratio = [&](const char* name) { return fit.point[fit.problem.find(name).front()]; };
  return {.a = ratio("a_b"), .b = 1, .c = ratio("c_b"), .g1 = ratio("g1_b"), .g2 = ratio("g2_b")};
}

/// The first sample from which both links stay near hanging.
std::size_t start_of_small_swings(const recording::Series& data) {
  std::size_t first = data.time.size();
  const auto small = [&](const std::vector<double>& angle) {
    return std::abs(std::remainder(angle[first - 1], turn)) < small_swing;
  };
  while (first > 0 && std::ranges::all_of(data.value, small)) --first;
  return first;
}

struct ModalSample {
  double time = 0;
  double value = 0;
};

/// The run's small swings as one mode sees them, which all but removes the other: about its mean,
/// tapered to the end, and thinned to some ten samples a period.
std::vector<ModalSample> modal_samples(const recording::Series& data,
                                       const model::TwoLinkConstants& constants, double frequency) {
  const std::size_t first = start_of_small_swings(data);
  if (data.quantity != recording::Quantity::angle || first == data.time.size()) return {};
  const double span = data.time.back() - data.time[first];
  if (span * frequency < 4) return {};
  const double omega_squared = std::pow(turn * frequency, 2);
  const double upper = constants.g1 * constants.c * omega_squared;
  const double lower = constants.g2 * (constants.g1 - constants.a * omega_squared);

  std::vector<ModalSample> samples;
  for (std::size_t i = first; i < data.time.size(); ++i) {
    const double time = data.time[i] - data.time[first];
    if (!samples.empty() && (time - samples.back().time) * frequency < 0.1) continue;
    samples.push_back({time, upper * std::remainder(data.value[0][i], turn) +
                                 lower * std::remainder(data.value[1][i], turn)});
  }
  const double mean = mean_of(samples, &ModalSample::value);
  for (ModalSample& sample : samples) {
    sample.value = (sample.value - mean) * std::cos(turn / 4 * sample.time / span);
  }
  return samples;
}

/// The peak of the runs' summed spectra within 15% of `expected`, if one stands out.
double measured_mode(const problem::Spec& spec, const model::TwoLinkConstants& constants,
                     double expected) {
  constexpr int lines = 601;
  const auto frequency = [&](auto line) { return expected * (0.85 + 0.3 * line / (lines - 1)); };
  std::vector<double> power(lines, 0.0);
  for (const problem::Run& run : spec.runs) {
    const std::vector<ModalSample> samples = modal_samples(run.data, constants, expected);
    for (int line = 0; line < lines; ++line) {
      std::complex<double> sum;
      for (const ModalSample& sample : samples) {
        sum += sample.value * std::polar(1.0, turn * frequency(line) * sample.time);
      }
      power[line] += std::norm(sum);
    }
  }
  const auto peak = std::ranges::max_element(power);
  const bool clear = *peak > 2 * std::max(power.front(), power.back());
  return clear ? frequency(peak - power.begin()) : missing;
}

}  // namespace

problem::Table modes(const search::Fit& fit) {
  const problem::Spec& spec = fit.problem.spec();
  const model::TwoLinkConstants constants = fitted_constants(fit);
  const auto known = model::two_link_constants(spec.rigs.front().build);
  const auto by_rig = known ? model::small_swing_modes(*known) : std::array{missing, missing};
  const auto by_fit = model::small_swing_modes(constants);
  problem::Table table{"modes", "Small-swing modes", problem::Table::Reach::terminal};
  for (std::size_t mode = 0; mode < by_fit.size(); ++mode) {
    append(table, "mode", mode == 0 ? "slow" : "fast");
    append(table, "rig", "Hz", by_rig[mode]);
    append(table, "fitted", "Hz", by_fit[mode]);
    append(table, "measured", "Hz", measured_mode(spec, constants, by_fit[mode]));
  }
  return table;
}

}  // namespace pendula::analysis

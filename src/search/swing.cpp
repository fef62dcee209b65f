#include "search/swing.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/terms.hpp"
#include "search/box.hpp"
#include "signal/derivatives.hpp"
#include "signal/oscillation.hpp"
#include "signal/sampling.hpp"

namespace pendula::search {
namespace {

constexpr double whole_turn = 2 * std::numbers::pi;

/// Replaces the samples of each short interval by their mean. Those without weight are left out.
void average_into(const recording::Series& data, double interval, std::vector<double>& time,
                  std::vector<double>& value) {
  for (std::size_t i = 0; i < data.time.size();) {
    const double end = data.time[i] + interval;
    double count = 0;
    double time_sum = 0;
    double value_sum = 0;
    for (; i < data.time.size() && data.time[i] <= end; ++i) {
      if (!data.weight.empty() && data.weight[0][i] == 0) continue;
      count += 1;
      time_sum += data.time[i];
      value_sum += data.value[0][i];
    }
    if (count == 0) continue;
    time.push_back(time_sum / count);
    value.push_back(value_sum / count);
  }
}

/// The angle from a gyroscope's rate. Its drift is the level midway between successive turns.
std::vector<double> integrate_rate(const std::vector<double>& time,
                                   const std::vector<double>& rate) {
  std::vector<double> angle(time.size());
  for (std::size_t i = 1; i < time.size(); ++i) {
    angle[i] = angle[i - 1] + (rate[i - 1] + rate[i]) / 2 * (time[i] - time[i - 1]);
  }
  std::vector<std::size_t> turns;
  for (const double turn : signal::crossings(time, rate, 0)) {
    turns.push_back(signal::index_at(time, turn));
  }
  std::vector<double> centred = angle;
  std::size_t k = 1;
  for (std::size_t i = 0; i < time.size(); ++i) {
    while (k + 2 < turns.size() && turns[k + 1] <= i) ++k;
    centred[i] -= turns.size() < 3
                      ? angle.back()
                      : (angle[turns[k - 1]] + 2 * angle[turns[k]] + angle[turns[k + 1]]) / 4;
  }
  return centred;
}

/// The samples at which the value turns, and its two ends; none unless it turns thrice.
std::vector<std::size_t> turns_of(const std::vector<double>& value) {
  constexpr double least_turn = 0.05;  // of the range: a smaller one says little of the period
  constexpr double noise_band = 8;  // standard deviations, from one extreme of noise to the other
  const double band =
      std::max(least_turn * signal::extent(value), noise_band * signal::noise_level(value));
  std::vector<std::size_t> turns = signal::turning_points(value, band);
  if (turns.size() < 5) turns.clear();
  return turns;
}

/// Appends one window's equation: the integrals of sin φ and of each term, and then that of −φ″.
void add_window(const Swing& swing, double middle, double half,
                std::span<const model::TermInfo* const> terms, std::vector<double>& rows) {
  const std::vector<double>& time = swing.time;
  const std::size_t first = std::ranges::upper_bound(time, middle - half) - time.begin();
  const std::size_t last = signal::index_at(time, middle + half);
  if (first == 0 || last == time.size() || last < first + 4) return;
  // A straight line has no second derivative, so taking one off only spares the sum its error.
  const double drift =
      (swing.angle[last] - swing.angle[first - 1]) / (time[last] - time[first - 1]);
  std::vector<double> row(terms.size() + 2);
  for (std::size_t i = first; i < last; ++i) {
    const double width = (time[i + 1] - time[i - 1]) / 2;
    if (width > half / 2) return;  // a gap
    const double u = (time[i] - middle) / half;
    const double bump = 1 - u * u;
    const double window = width * bump * bump * bump * bump;
    row.front() += window * std::sin(swing.angle[i]);
    for (std::size_t t = 0; t < terms.size(); ++t) {
      row[1 + t] += window * model::unit_torque(*terms[t], {swing.rate[i], swing.rate[i], 0});
    }
    const double curved = swing.angle[i] - swing.angle[last] - drift * (time[i] - time[last]);
    row.back() -= width * 8 * bump * bump * (7 * u * u - 1) / (half * half) * curved;
  }
  rows.insert(rows.end(), row.begin(), row.end());
}

}  // namespace

std::size_t first_within(double span, recording::Quantity quantity,
                         const std::vector<double>& angle) {
  if (quantity == recording::Quantity::rate) return 0;
  double low = angle.back();
  double high = low;
  for (std::size_t i = angle.size(); i-- > 0;) {
    low = std::min(low, angle[i]);
    high = std::max(high, angle[i]);
    if (high - low > span) return i + 1;
  }
  return 0;
}

double period_of(const recording::Series& data) {
  const std::vector<double>& value = data.value[0];
  if (first_within(whole_turn, data.quantity, value) > 0) {
    const auto turned = std::ranges::find_if(
        value, [&](double angle) { return std::abs(angle - value.front()) > std::numbers::pi; });
    if (turned != value.end()) return 2 * (data.time[turned - value.begin()] - data.time.front());
  }
  if (const auto period = signal::period(data.time, value)) return *period;
  // Every half swing may have a gap, as when the bob leaves the picture at both sides.
  const std::vector<std::size_t> turns = turns_of(value);
  std::vector<double> cycles;
  for (std::size_t k = 2; k < turns.size(); ++k)
    cycles.push_back(data.time[turns[k]] - data.time[turns[k - 2]]);
  return cycles.empty() ? data.time.back() - data.time.front() : signal::median(cycles);
}

Swing::Swing(const recording::Series& data) : period(period_of(data)) {
  std::vector<double> value;
  average_into(data, period / 40, time, value);
  if (time.size() < 2) return;

  const bool rates = data.quantity == recording::Quantity::rate;
  const std::size_t swinging = first_within(whole_turn, data.quantity, value);
  const auto late_time = std::span(time).subspan(swinging);
  const auto late_value = std::span(value).subspan(swinging);
  oscillates = swinging > 0 || !turns_of(value).empty();
  // A link that only spins, or only creeps, has no centre to show its sensor's zero.
  if (oscillates && (swinging == 0 || signal::period(late_time, late_value))) {
    offset = signal::centre(late_time, late_value);
    if (!rates) offset = std::remainder(offset, whole_turn);
  }
  for (double& entry : value) entry -= offset;
  angle = rates ? integrate_rate(time, value) : value;
  rate = rates ? value : signal::savitzky_golay(time, angle, 7, 4).rate;

  const signal::Local first = signal::local_polynomial(time, angle, data.time.front(), 7, 4);
  first_angle = first.value;
  first_rate = first.rate;
  const auto half_way = std::ranges::find_if(angle, [&](double now) {
    return std::abs(now - angle.front()) > std::abs(angle.front() - angle.back()) / 2;
  });
  time_to_half = half_way == angle.end() ? period : time[half_way - angle.begin()] - time.front();
}

std::vector<double> regress(std::span<const Swing* const> swings,
                            std::span<const model::TermInfo* const> terms) {
  const auto columns = std::ssize(terms) + 2;
  std::vector<double> rows;
  for (const Swing* swing : swings) {
    if (swing->time.size() < 2) continue;
    const double duration = swing->time.back() - swing->time.front();
    const double half = std::min(swing->period, duration / 2) / 2;
    const double shift = 0.37 * half;  // so that the windows meet every phase of the swing
    for (int n = 0; 2 * half + n * shift <= duration; ++n) {
      add_window(*swing, swing->time.front() + half + n * shift, half, terms, rows);
    }
  }
  const Eigen::MatrixXd table =
      Eigen::MatrixXd::Map(rows.data(), columns, std::ssize(rows) / columns).transpose();
  const Eigen::VectorXd best =
      nonnegative_least_squares(table.leftCols(columns - 1), table.col(columns - 1));
  if (best[0] > 0) return {best.begin(), best.end()};
  // There are too few samples a period for any window.
  std::vector<double> undamped(best.size());
  undamped[0] = std::pow(whole_turn / swings.front()->period, 2);
  return undamped;
}

std::array<double, 4> regress_ratios(const problem::Spec& spec) {
  // The equations are summed over windows this long, in seconds: short beside a swing, and long
  // enough to average the noise out of the accelerations.
  constexpr double summing_window = 0.08;
  using Row = Eigen::Vector3d;  // y = x₀ p₀ + x₁ p₁, as (x₀, x₁, y)
  const auto solve_rows = [](const Eigen::Matrix3d& products) -> Eigen::Vector2d {
    return problem::solve_semidefinite(products.topLeftCorner<2, 2>(), products.col(2).head<2>());
  };
  Eigen::Matrix3d upper = Eigen::Matrix3d::Zero();  // in A/C and G1/C
  Eigen::Matrix3d lower = Eigen::Matrix3d::Zero();  // in C/B and G2/B
  for (const problem::Run& run : spec.runs) {
    const std::vector<double>& time = run.data.time;
    const int points =
        std::max(7, static_cast<int>(summing_window / signal::sample_interval(time)) | 1);
    const signal::Derivatives one = signal::savitzky_golay(time, run.data.value[0], points, 5);
    const signal::Derivatives two = signal::savitzky_golay(time, run.data.value[1], points, 5);
    for (std::size_t i = 0; i < time.size();) {
      Row first = Row::Zero();
      Row second = Row::Zero();
      for (const double end = time[i] + summing_window; i < time.size() && time[i] <= end; ++i) {
        const double cosine = std::cos(one.value[i] - two.value[i]);
        const double sine = std::sin(one.value[i] - two.value[i]);
        first += Row(one.acceleration[i], std::sin(one.value[i]),
                     -cosine * two.acceleration[i] - sine * two.rate[i] * two.rate[i]);
        second += Row(cosine * one.acceleration[i] - sine * one.rate[i] * one.rate[i],
                      std::sin(two.value[i]), -two.acceleration[i]);
      }
      upper += first * first.transpose();
      lower += second * second.transpose();
    }
  }
  const Eigen::Vector2d over_b = solve_rows(lower);
  const double c = over_b[0];
  const Eigen::Vector2d of_upper = c * solve_rows(upper);
  // Noise can leave an inertia matrix that is not positive definite, which no solver could take.
  constexpr double least_excess = 1.05;
  return {std::max(of_upper[0], least_excess * c * c), c, of_upper[1], over_b[1]};
}

}  // namespace pendula::search

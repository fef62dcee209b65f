// Where rows are counted for want of a time, a blank row may be a lost sample or only a space.
#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "recording/infer/content.hpp"
#include "recording/pendulum.hpp"
#include "signal/oscillation.hpp"

namespace pendula::recording {
namespace {

/// The squared residuals, summed, of a cycle with its third harmonic, which may change slowly.
double squared_misses(std::span<const double> time, std::span<const double> value, double period) {
  Eigen::MatrixXd terms(time.size(), 11);
  for (int i = 0; i < terms.rows(); ++i) {
    const double phase = whole_turn * (time[i] - time[time.size() / 2]) / period;
    const double c = std::cos(phase), s = std::sin(phase);
    const double c3 = std::cos(3 * phase), s3 = std::sin(3 * phase);
    terms.row(i) << 1, c, s, phase * c, phase * s, phase * phase * c, phase * phase * s, c3, s3,
        phase * c3, phase * s3;
  }
  const Eigen::VectorXd target = Eigen::VectorXd::Map(value.data(), terms.rows());
  return (terms * terms.householderQr().solve(target) - target).squaredNorm();
}

/// The values, with their times if the blank rows are spaces, and if they are lost samples.
struct Readings {
  std::vector<double> value, spaces, lost;
};

enum class Blank { unclear, space, lost };

/// By the reading that is clearly smoother through a sample, over the least reach that tells.
Blank judge(const Readings& all, std::size_t sample, double period, double noise) {
  // The gain must be beyond chance, and beyond what a curve that misses anyway could gain.
  constexpr double chi_squared = 16, margin = 3;
  constexpr std::size_t least_reach = 16, most_reach = 4096;
  for (std::size_t reach = least_reach; reach <= most_reach; reach *= 2) {
    const signal::IndexRange near{sample - std::min(sample, reach),
                                  std::min(sample + reach, all.value.size())};
    if (near.size() < least_reach) break;
    const double as_spaces = squared_misses(near.of(all.spaces), near.of(all.value), period);
    const double as_lost = squared_misses(near.of(all.lost), near.of(all.value), period);
    const double of_noise = static_cast<double>(near.size()) * noise * noise;
    const double excess = std::max(std::min(as_spaces, as_lost) - of_noise, 0.0);
    if (std::abs(as_spaces - as_lost) > chi_squared * noise * noise + margin * excess)
      return as_lost < as_spaces ? Blank::lost : Blank::space;
  }
  return Blank::unclear;
}

}  // namespace

std::vector<double> sample_numbers(const Column& column, Choices& choices) {
  std::vector<double> rows(column.values.size()), numbers(rows.size(), 1);
  std::iota(rows.begin(), rows.end(), 0.0);
  if (column.blanks.empty() || !(choices.sample_rate || choices.time_unit)) return rows;
  for (const Blanks& blanks : column.blanks)
    numbers[blanks.row] += static_cast<double>(blanks.count);
  numbers[0] = 0;
  std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
  Readings all{present(column)};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (std::isnan(column.values[i])) continue;
    all.spaces.push_back(rows[i]);
    all.lost.push_back(numbers[i]);
  }
  const double period = signal::period(all.spaces, all.value).value_or(rows.back());
  const double noise =
      std::max(signal::noise_level(all.value), signal::resolution(all.value) / std::sqrt(12));
  // One program wrote the blank rows, so those that are clear speak for the rest.
  constexpr std::size_t most_judged = 100, few_rows = 4;
  std::size_t lost = 0, space = 0, unclear = 0;  // a line of each kind
  for (std::size_t k = 0; k < column.blanks.size(); k += 1 + column.blanks.size() / most_judged) {
    const auto [row, count, line] = column.blanks[k];
    const Blank kind = judge(all, signal::index_at(all.spaces, rows[row]), period, noise);
    // At either end, it could misplace only a few samples, and by less than their noise.
    if (kind == Blank::unclear && std::min(row, rows.size() - row) < few_rows) continue;
    (kind == Blank::lost ? lost : kind == Blank::space ? space : unclear) = line;
  }
  if (lost > 0 ? space > 0 : space == 0 && unclear > 0) {
    choices.refuse(
        "line {} is blank, and the swing does not show whether a sample was lost there, which "
        "would shift all later times: write NaN for each lost sample, and delete other blank rows",
        lost > 0 ? lost : unclear);
  }
  if (lost == 0) return rows;
  choices.note(Code::missing,
               "The blank rows, such as line {}, are lost samples: the swing skips them.", lost);
  return numbers;
}

}  // namespace pendula::recording

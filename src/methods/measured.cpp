#include "methods/measured.hpp"

#include <algorithm>

#include "methods/coefficients.hpp"
#include "signal/derivatives.hpp"
#include "signal/oscillation.hpp"

namespace pendula::methods {
namespace {

constexpr int usual_window = 25;

int odd_window(double samples) { return std::max(7, static_cast<int>(samples) | 1); }

}  // namespace

std::vector<signal::IndexRange> stretches(const recording::Series& data, std::size_t fewest) {
  const std::vector<double>& time = data.time;
  if (time.size() < fewest) return {};
  const double gap = 3.5 * signal::sample_interval(time);  // a dropped frame or two is none
  std::vector<signal::IndexRange> found =
      signal::divide(time.size(), [&](std::size_t i) { return time[i] - time[i - 1] > gap; });
  std::erase_if(found, [&](const signal::IndexRange& part) { return part.size() < fewest; });
  return found;
}

int natural_window(const recording::Series& data) {
  const double interval = signal::sample_interval(data.time);
  if (model::linkage(static_cast<int>(data.value.size())).is_chaotic)
    return odd_window(0.05 / interval);
  const auto period = signal::period(data.time, data.value[0]);
  return period ? odd_window(*period / 6 / interval) : usual_window;
}

std::size_t fewest_for_path(const recording::Series& data) {
  return 2 * static_cast<std::size_t>(natural_window(data));
}

std::vector<double> block_means(std::span<const double> values, std::size_t size) {
  return tabulated(values.size() / size,
                   [&](std::size_t k) { return mean_of(values.subspan(k * size, size)); });
}

std::vector<MeasuredPath> measured_paths(const search::Fit& fit, std::size_t run,
                                         const Options& options) {
  const recording::Series& data = fit.problem.spec().runs[run].data;
  const std::vector<std::vector<double>> angles = true_angles(fit, run);
  const bool plain = options.derivatives == Derivatives::plain;
  int window = options.window;
  int block = 1;
  if (!plain && window == 0) {
    const int natural = natural_window(data);
    block = std::max(1, natural / usual_window);
    window = odd_window(natural / static_cast<double>(block));
  }
  std::vector<MeasuredPath> paths;
  for (const signal::IndexRange& stretch : stretches(data, fewest_for_path(data))) {
    MeasuredPath path{block_means(stretch.of(data.time), block)};
    path.motion.resize(path.time.size());
    for (std::size_t link = 0; link < data.value.size(); ++link) {
      const std::vector<double> angle = block_means(stretch.of(angles[link]), block);
      const signal::Derivatives d = plain ? signal::central_differences(path.time, angle)
                                          : signal::savitzky_golay(path.time, angle, window, 5);
      for (std::size_t i = 0; i < angle.size(); ++i) {
        path.motion[i].angle[link] = d.value[i];
        path.motion[i].rate[link] = d.rate[i];
        path.motion[i].acceleration[link] = d.acceleration[i];
      }
    }
    paths.push_back(std::move(path));
  }
  return paths;
}

}  // namespace pendula::methods

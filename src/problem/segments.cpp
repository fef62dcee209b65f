#include "problem/segments.hpp"

#include <algorithm>
#include <cmath>

#include "signal/sampling.hpp"
#include "support/refusal.hpp"

namespace pendula::problem {
namespace {

void require_usable(const Spec& spec, const Run& run) {
  const recording::Series& data = run.data;
  if (std::ssize(data.value) != spec.links) {
    refuse("run '{}' has {} angles a sample, but the model has {}", run.name, data.value.size(),
           spec.family().name);
  }
  if (data.time.empty()) refuse("run '{}' has no samples", run.name);
  if (data.quantity != recording::Quantity::rate) return;
  const bool takes_rates = spec.family().has_omega0;
  if (!takes_rates || spec.initial_state == InitialState::first_sample) {
    refuse("run '{}' holds rates, but {} needs angles", run.name,
           takes_rates ? "\"first_sample\"" : "a fit of " + spec.family().name);
  }
}

void require_usable(const Spec& spec) {
  if (spec.runs.empty() || spec.rigs.empty()) {
    refuse("'{}' has no recording to fit", spec.name);
  }
  for (const Run& run : spec.runs) require_usable(spec, run);
  if (spec.family().has_omega0) return;
  if (spec.is_overall()) {
    refuse("coefficients = \"overall\" or \"per_unit_length\" serves one link only");
  }
  if (spec.initial_state == InitialState::first_sample && std::isfinite(spec.segment) &&
      spec.family().is_pendulum()) {
    refuse(
        "initial_state = \"first_sample\" serves one link only: two links are fitted in segments, "
        "each from a state of its own");
  }
  if (!(spec.segment > 0)) {
    refuse("segment = {} must be above 0 seconds", spec.segment);
  }
}

/// Cuts a stretch without long gaps.
void add_segments(const std::vector<double>& time, const Segment& stretch, double longest,
                  std::vector<Segment>& segments) {
  constexpr std::size_t fewest_samples = 4;  // fewer would only fit their own initial state
  const double start = time[stretch.first];
  const double duration = time[stretch.last - 1] - start;
  const double count = std::max(1.0, std::ceil(duration / longest));
  const auto slot = [&](std::size_t i) { return std::floor((time[i] - start) / duration * count); };
  std::size_t first = stretch.first;
  for (std::size_t i = first + 1; i + fewest_samples <= stretch.last; ++i) {
    if (i - first < fewest_samples || slot(i) == slot(first)) continue;
    segments.push_back({stretch.run, first, i});
    first = i;
  }
  segments.push_back({stretch.run, first, stretch.last});
}

}  // namespace

std::size_t moving_samples(const recording::Series& data) {
  constexpr double least_motion = 0.025;  // of the range, or of 2 rad: a swing that is all but over
  constexpr double noise_band = 6;        // standard deviations, which noise alone stays within
  constexpr std::size_t for_noise = 200;  // enough to give it within 15%
  constexpr std::size_t reach = 2;        // samples to either side, that tell a swing from a spike
  std::size_t end = 0;
  const std::size_t all = data.time.size();
  for (const std::vector<double>& link : data.value) {
    const auto [low, high] = std::ranges::minmax(link);
    const double noise = signal::noise_level(std::span(link).last(std::min(for_noise, all / 2)));
    const double band = std::max(least_motion * std::min(high - low, 2.0), noise_band * noise);
    const double rest = signal::final_reading(link);
    const auto is_off = [&](double value) { return std::abs(value - rest) > band / 2; };
    for (std::size_t i = all; i > end; --i) {
      if (std::abs(link[i - 1] - rest) <= band) continue;
      const auto around =
          std::span(link).first(std::min(i + reach, all)).subspan(i - std::min(i, reach + 1));
      if (2 * std::ranges::count_if(around, is_off) > std::ssize(around)) end = i;
    }
  }
  return end == 0 || 10 * end > 9 * all ? all : end;
}

std::size_t samples_before_rest(const recording::Series& data) {
  constexpr std::size_t fewest_at_rest = 12;
  const std::size_t moving = moving_samples(data);
  return std::min(moving + std::max(moving / 2, fewest_at_rest), data.time.size());
}

std::vector<Segment> cut_into_segments(const Spec& spec) {
  require_usable(spec);
  std::vector<Segment> segments;
  for (std::size_t run = 0; run < spec.runs.size(); ++run) {
    const std::vector<double>& time = spec.runs[run].data.time;
    if (!spec.is_segmented()) {
      segments.push_back({run, 0, time.size()});
      continue;
    }
    // A model that may be driven can move again after any rest.
    std::size_t end =
        spec.family().has_mechanics ? samples_before_rest(spec.runs[run].data) : time.size();
    if (end < time.size() && time.back() - time[end] <= least_rest * spec.segment)
      end = time.size();
    const auto follows_gap = [&](std::size_t i) {
      return time[i] - time[i - 1] > spec.segment / 2;
    };
    for (const auto [first, last] : signal::divide(end, follows_gap)) {
      add_segments(time, {run, first, last}, spec.segment, segments);
    }
    if (end < time.size()) segments.push_back({run, end, time.size()});
  }
  return segments;
}

}  // namespace pendula::problem

// What is done to the gathered samples: they are scaled, repaired, cut and weighted.
#include <algorithm>
#include <cmath>

#include "recording/apply/samples.hpp"
#include "recording/pendulum.hpp"
#include "recording/text.hpp"
#include "signal/faults.hpp"
#include "signal/outliers.hpp"

namespace pendula::recording {
namespace {

void unwrap_angles(Samples& samples, Choices& choices) {
  if (samples.quantity == Quantity::rate || !choices.unwrap.value_or(true)) return;
  const bool wrapped = std::ranges::any_of(samples.value, [&](const std::vector<double>& angle) {
    return signal::wraps(samples.time, angle, whole_turn);
  });
  if (!wrapped && !choices.unwrap) return;
  for (std::vector<double>& angle : samples.value) signal::unwrap(samples.time, angle, whole_turn);
  choices.unwrap.decide(true, "the angle jumps by whole turns");
}

/// Leaves out the flagged samples, or only notes them, as the option for `code` says.
void leave_out(const std::vector<bool>& flags, Code code, const char* why, Samples& samples,
               Choices& choices, bool by_default = true) {
  const auto count = static_cast<std::size_t>(std::ranges::count(flags, true));
  if (count == 0) return;
  Setting<bool>& setting = code == Code::frozen ? choices.drop_frozen : choices.drop_outliers;
  const bool drop = setting.value_or(by_default);
  const auto first = std::find(flags.begin(), flags.end(), true) - flags.begin();
  setting.decide(drop, drop ? "they are no measurements of the swing"
                            : "none is large enough to move the fit");
  choices.note(code, "{}: {} {}, the first at {:.4g} s.", drop ? "Left out" : "Kept",
               counted(count, "sample"), why, samples.time[first]);
  if (drop) samples.remove(flags);
  if (samples.time.size() < Samples::fewest) choices.refuse("nearly all samples are {}", why);
}

void flag(std::vector<bool>& flags, const std::vector<signal::IndexRange>& stretches) {
  for (const auto& [begin, end] : stretches)
    std::fill(flags.begin() + begin, flags.begin() + end, true);
}

void treat_frozen(Samples& samples, Choices& choices) {
  std::vector<bool> frozen(samples.time.size());
  for (const std::vector<double>& value : samples.value) {
    const double resolution = std::max(samples.position_step, signal::resolution(value));
    flag(frozen, signal::frozen_stretches(samples.time, value, resolution));
    for (const double level : signal::clipping_levels(value, resolution)) {
      for (std::size_t i = 0; i < value.size(); ++i) frozen[i] = frozen[i] || value[i] == level;
    }
  }
  leave_out(frozen, Code::frozen, "where the value froze or clipped", samples, choices);
}

/// An angle cannot leap, but a rate does at every knock.
bool is_continuous(const Samples& samples) { return samples.quantity == Quantity::angle; }

/// More turns over the top make no error smaller.
double gross_error(std::span<const double> value) {
  return signal::gross_share * std::min(signal::robust_range(value).width(), whole_turn);
}

void treat_outliers(Samples& samples, Choices& choices) {
  std::vector<bool> outlying(samples.time.size());
  bool any_gross = false;
  for (const std::vector<double>& value : samples.value) {
    const double gross = gross_error(value);
    for (const auto& [index, expected] : signal::spikes(samples.time, value)) {
      outlying[index] = true;
      any_gross = any_gross || std::abs(value[index] - expected) > gross;
    }
    if (!is_continuous(samples)) continue;
    std::vector<signal::IndexRange> astray = signal::excursions(samples.time, value, gross);
    // The swing itself leaps out of one spike and into the next.
    std::erase_if(astray, [&](const signal::IndexRange& stretch) {
      return outlying[stretch.begin - 1] && outlying[stretch.end];
    });
    flag(outlying, astray);
    any_gross = any_gross || !astray.empty();
  }
  leave_out(outlying, Code::outliers, "far from the neighbouring ones", samples, choices,
            any_gross);
}

void treat_stalls(Samples& samples, Choices& choices) {
  if (!is_continuous(samples)) return;
  std::vector<bool> stalled(samples.time.size());
  for (const std::vector<double>& value : samples.value)
    flag(stalled, signal::stalls(samples.time, value, gross_error(value)));
  leave_out(stalled, Code::frozen, "where the value stood still until it leapt", samples, choices);
}

/// Replaces each link's x by its angle, and leaves out the positions that the link cannot reach.
void convert_positions(const Scale& scale, Samples& samples, Choices& choices) {
  // Of a link's length, which no camera distorts so much; and times the median change in it.
  constexpr double largest_change = 0.1, outlying = 10;
  const std::size_t links = scale.per_radian.size();
  const auto x = std::span(samples.value).first(links), y = std::span(samples.value).last(links);
  std::vector<bool> astray(samples.time.size());
  std::vector<double> reach(samples.time.size());
  const double pixel = signal::rounding_step(x[0]);
  // From the lowest link up, since each is measured from the position of the one above.
  for (std::size_t link = links; link-- > 0;) {
    for (std::size_t i = 0; i < reach.size(); ++i) {
      const double dx = x[link][i] - (link == 0 ? (*scale.pivot)[0] : x[link - 1][i]);
      const double dy = y[link][i] - (link == 0 ? (*scale.pivot)[1] : y[link - 1][i]);
      x[link][i] = std::atan2(dx, scale.y_down ? dy : -dy);
      reach[i] = std::hypot(dx, dy);
    }
    const double length = signal::median(signal::scattered(reach));
    const auto change = [&](std::size_t i) { return std::abs(reach[i] - length); };
    const double limit =
        std::max(largest_change * length,
                 outlying * signal::median(signal::scattered(reach.size(), change)));
    for (std::size_t i = 0; i < reach.size(); ++i) astray[i] = astray[i] || change(i) > limit;
    if (link == 0) samples.position_step = pixel / length;
  }
  leave_out(astray, Code::outliers, "far from the pendulum's circle", samples, choices);
}

}  // namespace

void apply_scale(const Scale& scale, Samples& samples, Choices& choices) {
  const std::size_t links = scale.per_radian.size();
  if (scale.pivot) convert_positions(scale, samples, choices);
  samples.value.resize(links);
  for (std::size_t link = 0; link < links; ++link) {
    for (double& value : samples.value[link]) value /= scale.per_radian[link];
  }
  samples.per_radian = scale.per_radian;
}

void swap_links(Samples& samples) {
  for (std::size_t k = 0; k < samples.value.size(); k += 2)
    std::swap(samples.value[k], samples.value[k + 1]);
  std::ranges::reverse(samples.sigma);
  std::ranges::reverse(samples.per_radian);
}

void remove_error_codes(Samples& samples, Choices& choices) {
  std::vector<bool> codes(samples.time.size());
  for (const std::vector<double>& value : samples.value) {
    const auto [low, high] = signal::range_without_codes(value);
    for (std::size_t i = 0; i < value.size(); ++i)
      codes[i] = codes[i] || value[i] < low || value[i] > high;
  }
  leave_out(codes, Code::outliers, "far outside the swing", samples, choices);
}

void repair(Samples& samples, Choices& choices) {
  unwrap_angles(samples, choices);
  treat_frozen(samples, choices);
  treat_outliers(samples, choices);
  treat_stalls(samples, choices);
}

std::vector<double> without_spikes(std::span<const double> time, std::span<const double> value) {
  std::vector<double> smooth(value.begin(), value.end());
  for (const signal::Spike& spike : signal::spikes(time, value))
    smooth[spike.index] = spike.expected;
  return smooth;
}

Series excerpt(const Samples& samples, std::initializer_list<signal::IndexRange> stretches,
               const std::vector<double>& zero) {
  Series series{.quantity = samples.quantity,
                .position_step = samples.position_step,
                .has_inexact_times = samples.has_inexact_times};
  const auto append = [&](std::vector<double>& to, const std::vector<double>& from) {
    for (const signal::IndexRange& stretch : stretches)
      to.insert(to.end(), stretch.of(from).begin(), stretch.of(from).end());
  };
  append(series.time, samples.time);
  for (std::size_t link = 0; link < samples.value.size(); ++link) {
    append(series.value.emplace_back(), samples.value[link]);
    for (double& value : series.value[link]) value -= zero[link];
  }
  return series;
}

std::vector<std::vector<double>> weights(const Samples& samples, signal::IndexRange window,
                                         Choices& choices) {
  if (samples.sigma.empty()) return {};
  std::vector<double> positive;
  for (const std::vector<double>& sigma : samples.sigma) {
    for (const double value : window.of(sigma)) {
      if (value < 0)
        choices.refuse("a standard deviation is {:g}, and none may be negative", value);
      if (value > 0) positive.push_back(value);
    }
  }
  if (positive.empty()) choices.refuse("the standard deviations are all zero");
  // A zero, as from markers that happen to agree, would let one sample rule the fit.
  constexpr double largest_weight = 1e3;
  const std::size_t count = samples.sigma.size() * window.size(), zeros = count - positive.size();
  const double typical = signal::median(std::move(positive));
  std::vector<std::vector<double>> result;
  double squares = 0;
  for (const std::vector<double>& sigma : samples.sigma) {
    std::vector<double>& weight = result.emplace_back();
    for (const double value : window.of(sigma)) {
      weight.push_back(value == 0 ? 1 : std::min(typical / value, largest_weight));
      squares += weight.back() * weight.back();
    }
  }
  const double rms = std::sqrt(squares / static_cast<double>(count));
  for (std::vector<double>& weight : result) {
    for (double& value : weight) value /= rms;
  }
  if (zeros > 0) {
    choices.note(Code::sigma, "The median standard deviation stands in for {}.",
                 counted(zeros, "zero"));
  }
  return result;
}

}  // namespace pendula::recording

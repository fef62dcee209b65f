// Each link's equation of motion is linear in its coefficients:
//
//   φ″ = −coupling (cosΔ ψ″ + sinΔ ψ′²) − gravity sin φ − the dry friction of its joints
//
// where ψ is the other link's angle and Δ = φ − ψ. The first two terms a quarter turn on allow for
// any zero of either sensor. A regression therefore fits a reading with no search and no start.
#include <algorithm>
#include <cmath>
#include <complex>

#include "recording/infer/meaning.hpp"
#include "signal/derivatives.hpp"
#include "signal/regression.hpp"

namespace pendula::recording {
namespace {

/// The equation is averaged over this many seconds each way, which takes the noise out of φ″.
constexpr double reach = 0.1;

/// Above this misfit the equation tells nothing of the zero or of a hand.
constexpr double worst_useful_misfit = 0.5;

struct Equation {
  static constexpr int unknowns = 6;
  using Terms = signal::Regression<unknowns>::Vector;
  struct Row {
    double time = 0;
    Terms terms;
    double target = 0;  ///< the acceleration
  };
  std::vector<Row> rows;
  signal::RobustFit<unknowns> fit;  ///< in which the rows that a hand spoils hardly count
  double misfit = 0;                ///< the median miss over the median size of an acceleration
  double rms_misfit = 0;            ///< the same in rms, which the lively part of a motion sets

  double coupling() const { return std::hypot(fit.solution[0], fit.solution[1]); }
  double gravity() const { return std::hypot(fit.solution[2], fit.solution[3]); }
};

Equation fit_equation(std::span<const double> time, const signal::Derivatives& own,
                      const signal::Derivatives& other, const std::vector<Window>& windows,
                      bool is_upper) {
  constexpr int rounds = 10;
  constexpr double ridge = 1e-9;  // for the pivot's friction, which the lower link does not feel
  Equation equation;
  std::vector<double> sizes;
  for (const Window& window : windows) {
    const auto [begin, end] = window.samples;
    for (std::size_t first = begin; first < end && time[first] + reach < time[end - 1];) {
      const double middle = time[first] + reach;
      Equation::Terms sum = Equation::Terms::Zero();
      double acceleration = 0, total = 0;
      for (std::size_t i = first; i < end && time[i] < middle + reach; ++i) {
        const double weight = 1.001 - std::abs(time[i] - middle) / reach;
        const std::complex<double> coupled =
            std::polar(weight, other.value[i] - own.value[i]) *
            std::complex(other.acceleration[i], other.rate[i] * other.rate[i]);
        const std::complex<double> pull = std::polar(weight, own.value[i]);
        sum += Equation::Terms(coupled.real(), coupled.imag(), pull.imag(), pull.real(),
                               std::copysign(weight, own.rate[i] - other.rate[i]),
                               is_upper ? std::copysign(weight, own.rate[i]) : 0);
        acceleration += weight * own.acceleration[i];
        total += weight;
      }
      equation.rows.push_back({middle, sum / total, acceleration / total});
      sizes.push_back(std::abs(acceleration / total));
      while (++first < end && time[first] < middle - reach / 2) continue;
    }
  }
  // A link that a hand holds hardly accelerates, and many such rows would pull the fit to zero.
  const double size = signal::median(sizes);
  equation.fit = signal::fit_robustly<Equation::unknowns>(equation.rows, 0.5, rounds, ridge, size);
  equation.misfit = size > 0 ? equation.fit.usual_miss / size : 1;
  const auto norm = [](const std::vector<double>& values) {
    return Eigen::VectorXd::Map(values.data(), std::ssize(values)).norm();
  };
  equation.rms_misfit = size > 0 ? norm(equation.fit.misses) / norm(sizes) : 1;
  return equation;
}

/// One way to read the two columns.
struct Linkage {
  bool swapped = false;
  bool relative = false;
  std::array<Equation, 2> equations;
  double misfit = 0;  ///< the typical residual over the typical acceleration
  double rms_misfit = 0;
  double from_rig = 0;  ///< the largest logarithm of a coefficient over the rig's
};

Linkage fit_linkage(const Samples& samples, const std::array<signal::Derivatives, 2>& motion,
                    const std::vector<Window>& windows, const Model& model, Linkage linkage) {
  const signal::Derivatives& upper = motion[linkage.swapped ? 1 : 0];
  signal::Derivatives lower = motion[linkage.swapped ? 0 : 1];
  for (std::size_t i = 0; linkage.relative && i < samples.time.size(); ++i) {
    lower.value[i] += upper.value[i];
    lower.rate[i] += upper.rate[i];
    lower.acceleration[i] += upper.acceleration[i];
  }
  linkage.equations = {fit_equation(samples.time, upper, lower, windows, true),
                       fit_equation(samples.time, lower, upper, windows, false)};
  const auto& [first, second] = linkage.equations;
  linkage.misfit = std::sqrt(first.misfit * second.misfit);
  linkage.rms_misfit = std::sqrt(first.rms_misfit * second.rms_misfit);
  if (!model.ratios) return linkage;
  const auto [a, c, g1, g2] = *model.ratios;
  for (const double ratio : {first.coupling() * a / c, first.gravity() * a / g1,
                             second.coupling() / c, second.gravity() / g2}) {
    linkage.from_rig = std::max(linkage.from_rig, std::abs(std::log(ratio)));
  }
  return linkage;
}

/// The windows up to where a joint has nearly stopped, since the equations fail for one that
/// sticks. In any reading, a joint's angle is one of the columns or their difference.
std::vector<Window> while_sliding(const Samples& samples, std::vector<Window> windows) {
  // Of the range, or of 2 rad. With half of this, more readings stay undecided.
  constexpr double least_motion = 0.2;
  constexpr double shortest = 2;  // seconds, which give six rows for each unknown
  for (Window& window : windows) {
    const std::size_t begin = window.samples.begin, end = window.samples.end;
    const auto column = [&](int link) {
      return Eigen::ArrayXd::Map(&samples.value[link][begin],
                                 static_cast<Eigen::Index>(end - begin));
    };
    const auto moving = [](const auto& angle) {
      const double band = least_motion * std::min(angle.maxCoeff() - angle.minCoeff(), 2.0);
      Eigen::Index count = angle.size();
      while (count > 0 && std::abs(angle[count - 1] - angle[angle.size() - 1]) < band) --count;
      return static_cast<std::size_t>(count);
    };
    const std::size_t stop =
        begin + std::min({moving(column(0)), moving(column(1)), moving(column(1) - column(0))});
    const std::size_t soonest = signal::index_at(samples.time, samples.time[begin] + shortest);
    window.samples.end = std::min(end, std::max(stop, soonest));
  }
  return windows;
}

/// The first of the rivals is the plain reading. The equations have one form for both links, and in
/// a small swing any reading fits them, so that only the rig's numbers settle these cases.
Linkage choose_linkage(std::vector<Linkage> rivals, bool is_small, const Model& model,
                       Choices& choices) {
  // Noise alone can favour a reading threefold, since a sum of two angles accelerates more.
  constexpr double clear_misfit = 4;  // times the best rival's
  constexpr double clear = 2;         // times the best rival's distance from the rig
  constexpr double near_rig = 0.5;    // leaves room for an honest rig, and for coarse sampling
  const bool named_lower = rivals[0].swapped;
  for (const auto misfit : {&Linkage::misfit, &Linkage::rms_misfit}) {
    if (is_small) break;  // a touch or noise would decide
    const double least = std::ranges::min(rivals, {}, misfit).*misfit;
    std::erase_if(rivals,
                  [&](const Linkage& rival) { return rival.*misfit > clear_misfit * least; });
  }
  std::string reason = "the equations of motion fit best that way";
  const double nearest = std::ranges::min(rivals, {}, &Linkage::from_rig).from_rig;
  if (model.ratios && nearest < near_rig) {
    const auto far = [&](const Linkage& rival) { return rival.from_rig > clear * nearest; };
    if (std::erase_if(rivals, far) > 0) reason = "that way the motion agrees with the rig";
  }
  const Linkage& best = rivals[0];
  if (best.swapped)
    choices.lower_first.decide(true, named_lower && rivals.size() > 1 ? "by its name" : reason);
  if (std::ranges::count(rivals, !best.relative, &Linkage::relative) > 0) {
    // With a rig, a wrong reading gives ratios that contradict it, and the fit is refused.
    const char* doubt =
        "motion does not show whether the lower link's angle is absolute or counts from the upper "
        "link: give --angles absolute or relative";
    if (!model.ratios) choices.refuse("the {}", doubt);
    choices.note(Code::angles, "The {}.", doubt);
    reason = "the default";
  }
  choices.relative.decide(best.relative, reason);
  return best;
}

/// The spans of time in which something other than gravity and the other link holds a link.
void add_handled(const Equation& equation, std::vector<std::array<double, 2>>& spans) {
  constexpr double shortest = 0.25;      // seconds; a whirl that is sampled coarsely is briefer
  constexpr double least_torque = 0.03;  // of gravity's greatest; friction is less
  constexpr double catching = 0.3;       // seconds before that, in which the hand slows the link
  const std::vector<double>& misses = equation.fit.misses;
  const double noise = 3 * equation.fit.usual_miss;
  for (std::size_t begin = 0, end = 0; begin < misses.size(); begin = end + 1) {
    double held = 0;
    for (end = begin; end < misses.size() && misses[end] > noise; ++end) {
      // A link that is moved slowly hardly accelerates, whatever the torque on it.
      const double least = std::max(
          {2 * noise, least_torque * equation.gravity(), 2 * std::abs(equation.rows[end].target)});
      held += misses[end] > least ? reach / 2 : 0;
    }
    if (held > shortest)
      spans.push_back({equation.rows[begin].time - catching, equation.rows[end - 1].time + reach});
  }
}

/// Each window with the start of the stillness after it, which shows whether a hand holds the
/// links.
std::vector<Window> with_stillness(std::span<const double> time, std::vector<Window> windows) {
  constexpr double seconds = 0.6;
  for (Window& window : windows)
    window.samples.end = signal::index_at(time, time[window.samples.end - 1] + seconds);
  return windows;
}

std::vector<Window> free_of_hands(const Samples& samples, const std::vector<Window>& windows,
                                  std::span<const Equation> equations) {
  constexpr double shortest = 1.5;  // seconds; a lift through the bottom seems free for less
  constexpr double tremor = 0.05;   // rad: links that a hand has brought to rest move less
  const std::span<const double> time = samples.time, upper = samples.value[0];
  std::vector<std::array<double, 2>> handled;
  for (const Equation& equation : equations) add_handled(equation, handled);
  // A hand hides the markers from a camera, and whole turns cannot be counted across the gap.
  constexpr double longest_gap = 0.3;
  for (std::size_t i = 1; i < time.size(); ++i) {
    if (time[i] - time[i - 1] > longest_gap)
      handled.push_back({time[i - 1] - reach, time[i] + reach});
  }
  std::ranges::sort(handled);
  std::vector<Window> parts;
  const auto add = [&](const Window& part) {
    const auto [begin, end] = part.samples;
    if (begin + Samples::fewest <= end && time[end - 1] - time[begin] > shortest &&
        signal::extent(part.samples.of(upper)) > tremor)
      parts.push_back(part);
  };
  for (Window rest : windows) {
    for (const auto& [from, to] : handled) {
      const std::size_t first = signal::index_at(time, from), end = signal::index_at(time, to);
      if (end <= rest.samples.begin || first >= rest.samples.end) continue;
      add({{rest.samples.begin, first}, rest.why_begin, "a hand or a gap follows"});
      rest = {{end, rest.samples.end}, "after a hand or a gap", rest.why_end};
    }
    add(rest);
  }
  return handled.empty() || parts.empty() ? windows : parts;
}

}  // namespace

std::vector<double> settle_linkage(Samples& samples, std::vector<Window>& windows,
                                   const Model& model, Choices& choices) {
  const int points =
      static_cast<int>(std::clamp(reach / 2 / signal::sample_interval(samples.time), 5.0, 201.0));
  const std::array motion{signal::savitzky_golay(samples.time, samples.value[0], points | 1, 4),
                          signal::savitzky_golay(samples.time, samples.value[1], points | 1, 4)};
  // Positions have been put in order, and give absolute angles.
  std::vector<bool> orders{false, true}, frames{false, true};
  if (samples.from_positions) {
    orders = frames = {false};
  } else if (choices.lower_first) {
    orders = {*choices.lower_first};
  } else if (samples.headings[0].link > std::max(samples.headings[1].link, 1) &&
             !choices.angle_column.given()) {
    orders = {true, false};
  }
  if (choices.relative) frames = {*choices.relative};
  const std::vector<Window> sliding = while_sliding(samples, windows);
  std::vector<Linkage> rivals;
  for (const bool relative : frames) {
    for (const bool swapped : orders)
      rivals.push_back(fit_linkage(samples, motion, sliding, model, {swapped, relative}));
  }
  constexpr double small_range = 0.7;  // rad: within it, the equations are linear to 2%
  const bool is_small = std::ranges::all_of(samples.value, [](const std::vector<double>& angle) {
    return signal::extent(angle) < small_range;
  });
  const Linkage linkage =
      fit_linkage(samples, motion, choices.to ? windows : with_stillness(samples.time, windows),
                  model, choose_linkage(std::move(rivals), is_small, model, choices));
  if (linkage.swapped) swap_links(samples);
  if (linkage.relative) {
    std::ranges::transform(samples.value[0], samples.value[1], samples.value[1].begin(),
                           std::plus());
  }
  if (!(linkage.misfit < worst_useful_misfit)) return {};
  if (!choices.from) windows = free_of_hands(samples, windows, linkage.equations);
  std::vector<double> gravity;
  gravity.reserve(linkage.equations.size());
  for (const Equation& equation : linkage.equations)
    gravity.push_back(std::atan2(equation.fit.solution[3], -equation.fit.solution[2]));
  return gravity;
}

}  // namespace pendula::recording

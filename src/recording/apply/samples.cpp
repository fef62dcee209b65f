#include "recording/apply/samples.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "recording/infer/lookup.hpp"
#include "recording/text.hpp"

namespace pendula::recording {
namespace {

template <class Action>
void for_each_list(Samples& samples, const Action& action) {
  action(samples.time);
  for (std::vector<double>& list : samples.value) action(list);
  for (std::vector<double>& list : samples.sigma) action(list);
}

const std::vector<double>& numbers_of(const Column& column, const Choices& choices) {
  constexpr double largest = 1e30;  // whose powers are still finite
  require_numbers(column, choices);
  for (const double value : column.values) {
    if (std::abs(value) > largest)
      choices.refuse("{:g} is too large for a time or an angle", value);
  }
  return column.values;
}

/// The one column of a side file that `names` has for the link, or else that `test` picks.
Column side_column(const Setting<Paths>& files, const Setting<std::string>& names,
                   std::string_view flag, std::size_t link, const auto& test) {
  Choices side(files.of_link(link));
  const Table table = load_table(side.file, side);
  const std::vector<std::string> items = column_names(table, names.value_or(""));
  Columns found = names ? find_columns(table, link == 0 ? items.front() : items.back(), flag, side)
                        : only(all_columns(table), test);
  if (found.size() != 1)
    side.refuse("give {} with one of the columns {}", flag, listing(table, all_columns(table)));
  numbers_of(*found[0], side);
  return *found[0];
}

void take_time(Samples& samples, Selection& selection) {
  Choices& choices = selection.choices;
  const auto take = [&](const Column& column) {
    samples.time = numbers_of(column, choices);
    samples.time_heading = column.heading;
    samples.time_counts_rows = counts_rows(column);
    if (column.heading.role != Role::interval || is_steady(column)) return;
    if (std::isnan(samples.time[0])) samples.time[0] = 0;  // no sample came before the first
    std::partial_sum(samples.time.begin(), samples.time.end(), samples.time.begin());
  };
  if (choices.time_file) {
    take(side_column(choices.time_file, choices.time_column, "--time-column", 0, is_steady));
  } else if (selection.time != nullptr) {
    take(*selection.time);
  } else {
    samples.time = sample_numbers(*selection.value[0], choices);
    samples.time_counts_rows = true;
  }
}

void take_sigma(Samples& samples, const Selection& selection, std::size_t links) {
  const Choices& choices = selection.choices;
  for (std::size_t link = 0; link < links; ++link) {
    if (choices.sigma_file) {
      samples.sigma.push_back(side_column(choices.sigma_file, choices.sigma_column,
                                          "--sigma-column", link, std::not_fn(is_steady))
                                  .values);
    } else if (!selection.sigma.empty()) {
      const Column* column = selection.sigma[std::min(link, selection.sigma.size() - 1)];
      samples.sigma.push_back(numbers_of(*column, choices));
    }
  }
}

void remove_incomplete(Samples& samples, Choices& choices) {
  std::vector<bool> incomplete(samples.time.size());
  for_each_list(samples, [&](const std::vector<double>& list) {
    if (list.size() != incomplete.size()) {
      choices.refuse("there are {} but {}: each sample needs a time",
                     counted(incomplete.size(), "time"), counted(list.size(), "value"));
    }
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (std::isnan(list[i])) incomplete[i] = true;
    }
  });
  // A run that is shorter than its neighbours has lost nothing.
  std::size_t end = incomplete.size();
  while (end > 0 && std::isnan(samples.time[end - 1]) && std::isnan(samples.value[0][end - 1]))
    --end;
  const auto lost =
      static_cast<std::size_t>(std::ranges::count(incomplete, true)) - (incomplete.size() - end);
  if (lost > 0) {
    choices.note(Code::missing, "Left out: {} with an empty cell or NaN.", counted(lost, "row"));
  }
  samples.remove(incomplete);
  if (samples.time.size() < Samples::fewest && lost >= Samples::fewest) {
    choices.refuse(
        "{} of {} have an empty cell or NaN in a column that is used, which leaves too few", lost,
        counted(incomplete.size(), "row"));
  }
}

/// A microcontroller's counter of 16 or 32 bits runs over. So does a time of day, at midnight or,
/// if it has only minutes and seconds, on the hour.
void undo_overflow(std::vector<double>& counter, const char* what, Choices& choices,
                   bool is_time_of_day = false) {
  constexpr double largest_step = 0.03;  // of the counter's size
  for (const double size :
       is_time_of_day ? std::array{86400.0, 3600.0} : std::array{0x1p32, 0x1p16}) {
    const auto runs_over = [&](double a, double b) {
      return std::abs(std::abs(b - a) - size) < largest_step * size &&
             (is_time_of_day || (a == std::floor(a) && b == std::floor(b)));
    };
    if (std::ranges::adjacent_find(counter, runs_over) == counter.end()) continue;
    if (signal::extent(counter) >= size) continue;
    for (std::size_t i = 1; i < counter.size(); ++i) {
      counter[i] -= size * std::round((counter[i] - counter[i - 1]) / size);
    }
    return choices.note(Code::overflow, "The {} runs over at {}, which is undone.", what, size);
  }
}

/// Where the time goes back over ground that it has covered, a new recording begins: it is put
/// after the last. Rows that are merely out of order are left for sorting.
void follow_restarts(Samples& samples, Choices& choices) {
  std::vector<double>& time = samples.time;
  constexpr std::size_t fewest = 20;  // rows of a recording; shuffled rows rise for fewer
  const auto blocks = signal::divide(time.size(), [&](auto i) { return time[i] < time[i - 1]; });
  const double interval = signal::sample_interval(time);
  for (std::size_t k = 1; k < blocks.size(); ++k) {
    const signal::IndexRange a = blocks[k - 1], b = blocks[k];
    const double overlap =
        std::min(time[a.end - 1], time[b.end - 1]) - std::max(time[a.begin], time[b.begin]);
    const double shorter =
        std::min(time[a.end - 1] - time[a.begin], time[b.end - 1] - time[b.begin]);
    if (std::min(a.size(), b.size()) < fewest || overlap < shorter / 2) return;
    // A stray early row makes a block seem to reach back.
    if (time[b.begin + fewest / 2] > time[a.end - 1] || time[a.end - fewest / 2] < time[b.begin])
      return;
  }
  for (std::size_t k = 1; k < blocks.size(); ++k) {
    const double shift = time[blocks[k].begin - 1] + interval - time[blocks[k].begin];
    for (std::size_t i = blocks[k].begin; i < blocks[k].end; ++i) time[i] += shift;
    samples.restarts.push_back(time[blocks[k].begin]);
  }
  if (blocks.size() > 1) {
    choices.note(Code::restart, "The time starts again {}: each part is counted on from the last.",
                 counted(blocks.size() - 1, "time"));
  }
}

void sort_by_time(Samples& samples, Choices& choices) {
  if (std::ranges::is_sorted(samples.time)) return;
  std::vector<std::size_t> order(samples.time.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return samples.time[i]; });
  for_each_list(samples, [&](std::vector<double>& list) {
    const std::vector<double> unsorted = list;
    for (std::size_t i = 0; i < order.size(); ++i) list[i] = unsorted[order[i]];
  });
  choices.note(Code::sorted, "The rows were out of order, and are sorted by time.");
}

void require_enough(const Samples& samples, const Choices& choices) {
  if (samples.time.size() >= Samples::fewest) return;
  choices.refuse("it has {}, and a swing needs at least {}", counted(samples.time.size(), "sample"),
                 Samples::fewest);
}

/// The rate about the axis that a gyroscope turns about most, however it was mounted.
std::vector<double> about_main_axis(const std::vector<std::vector<double>>& axes) {
  Eigen::MatrixX3d rates = Eigen::MatrixX3d::Zero(std::ssize(axes[0]), 3);
  for (int a = 0; a < std::ssize(axes); ++a) std::ranges::copy(axes[a], rates.col(a).begin());
  const Eigen::MatrixX3d unbiased = rates.rowwise() - rates.colwise().mean();
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  Eigen::Vector3d axis =
      solver.computeDirect(unbiased.transpose().lazyProduct(unbiased)).eigenvectors().col(2);
  if (axis.maxCoeff() < -axis.minCoeff()) axis = -axis;
  const Eigen::VectorXd rate = rates.lazyProduct(axis);
  return {rate.begin(), rate.end()};
}

}  // namespace

void Samples::remove(const std::vector<bool>& flags) {
  for_each_list(*this, [&](std::vector<double>& list) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (!flags[i]) list[kept++] = list[i];
    }
    list.resize(kept);
  });
}

Samples gather(Selection& selection) {
  Choices& choices = selection.choices;
  const bool is_rate = selection.quantity == Quantity::rate;
  const std::size_t links =
      is_rate ? 1 : selection.value.size() / (selection.from_positions ? 2 : 1);
  Samples samples{selection.quantity, &model::linkage(static_cast<int>(links))};
  samples.from_positions = selection.from_positions;
  for (const Column* column : selection.value) {
    samples.value.push_back(numbers_of(*column, choices));
    samples.headings.push_back(column->heading);
  }
  take_time(samples, selection);
  take_sigma(samples, selection, links);
  const double first = std::accumulate(samples.time.begin(), samples.time.end(), HUGE_VAL,
                                       [](double a, double b) { return std::fmin(a, b); });
  remove_incomplete(samples, choices);
  require_enough(samples, choices);
  const double lead = std::ranges::min(samples.time) - first;  // of rows that lack a value

  // Seconds that count from the start of each recording never end below their first value.
  const bool is_time_of_day =
      samples.time_heading.unit == parse_unit("s") && samples.time.back() < samples.time.front();
  if (selection.time != nullptr && is_steady(*selection.time))
    undo_overflow(samples.time, "clock", choices, is_time_of_day);
  follow_restarts(samples, choices);
  sort_by_time(samples, choices);
  samples.origin = samples.time[0] - lead;
  for (double& time : samples.time) time -= samples.origin;
  for (double& time : samples.restarts) time -= samples.origin;
  restore_times(samples, choices);
  require_enough(samples, choices);

  if (is_rate && selection.value.size() > links) {
    samples.value = {about_main_axis(samples.value)};
    samples.headings.resize(1);
  } else if (selection.quantity == Quantity::angle && !selection.from_positions) {
    for (std::vector<double>& values : samples.value) undo_overflow(values, "count", choices);
  }
  return samples;
}

Samples join_links(Samples upper, Samples lower, Choices& choices) {
  for (double& time : lower.time) time += lower.origin - upper.origin;
  constexpr double rounding = 0.1;  // of the interval
  const double tolerance = rounding * signal::sample_interval(upper.time);
  std::vector<bool> upper_alone(upper.time.size(), true), lower_alone(lower.time.size(), true);
  for (std::size_t a = 0, b = 0; a < upper.time.size() && b < lower.time.size();) {
    if (std::abs(upper.time[a] - lower.time[b]) <= tolerance) {
      upper_alone[a++] = lower_alone[b++] = false;
    } else {
      ++(upper.time[a] < lower.time[b] ? a : b);
    }
  }
  const std::size_t most = std::max(upper.time.size(), lower.time.size());
  upper.remove(upper_alone);
  lower.remove(lower_alone);
  if (2 * upper.time.size() < most) {
    choices.refuse("the two links' files share only {} of {}: they must be sampled together",
                   upper.time.size(), counted(most, "time"));
  }
  if (upper.time.size() < most) {
    choices.note(Code::missing, "Left out: {} that only one link has.",
                 counted(most - upper.time.size(), "sample"));
  }
  require_enough(upper, choices);
  upper.has_inexact_times = upper.has_inexact_times || lower.has_inexact_times;
  upper.family = &model::linkage(2);
  upper.value.push_back(std::move(lower.value[0]));
  upper.headings.push_back(lower.headings[0]);
  std::ranges::move(lower.sigma, std::back_inserter(upper.sigma));
  return upper;
}

}  // namespace pendula::recording

// Lists of items and of numbers: making one from another, searching, averaging and sending them.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "tasks/payload.hpp"

namespace pendula {

/// What `make`, a function or a member, gives for each item.
auto transformed(const auto& items, const auto& make) {
  std::vector<std::decay_t<decltype(std::invoke(make, *items.begin()))>> results;
  results.reserve(items.size());
  for (const auto& item : items) results.push_back(std::invoke(make, item));
  return results;
}

/// What `make` gives for each index below `count`.
auto tabulated(std::size_t count, const auto& make) {
  return transformed(std::views::iota(std::size_t{0}, count), make);
}

std::vector<std::size_t> indices_where(const auto& items, const auto& test) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; std::cmp_less(i, items.size()); ++i) {
    if (std::invoke(test, items[i])) indices.push_back(i);
  }
  return indices;
}

/// How many items there are up to the last that passes the test, and with it.
std::size_t count_through_last(const auto& items, const auto& test) {
  std::size_t count = std::size(items);
  while (count > 0 && !test(items[count - 1])) --count;
  return count;
}

/// The first item of this name, or null.
auto* find_named(auto& items, std::string_view name) {
  const auto found = std::ranges::find(
      items, name, [](auto& item) -> auto& { return item.name; });
  return found == items.end() ? nullptr : &*found;
}

inline Eigen::Map<const Eigen::VectorXd> as_vector(std::span<const double> values) {
  return {values.data(), std::ssize(values)};
}

/// Sorts what has failed last.
inline double or_infinite(double objective) { return std::isnan(objective) ? HUGE_VAL : objective; }

/// Of the items, or of what a function or a member gives for each.
template <class Get = std::identity>
double sum_of(const auto& items, const Get& get = {}) {
  double sum = 0;
  for (const auto& item : items) sum += std::invoke(get, item);
  return sum;
}

template <class Get = std::identity>
double mean_of(const auto& items, const Get& get = {}) {
  return sum_of(items, get) / static_cast<double>(items.size());
}

/// That of a sample, which is NaN for fewer than two values.
inline double standard_deviation(std::span<const double> values) {
  if (values.size() < 2) return NAN;
  return (as_vector(values).array() - mean_of(values)).matrix().norm() /
         std::sqrt(values.size() - 1);
}

namespace tasks {

/// Lets a task's result hold a vector or a matrix.
template <int Columns>
void serialize(Archive auto& archive, Eigen::Matrix<double, Eigen::Dynamic, Columns>& matrix) {
  std::array shape{matrix.rows(), matrix.cols()};
  archive(shape);
  matrix.resize(shape[0], shape[1]);
  for (double& number : matrix.reshaped()) archive(number);
}

}  // namespace tasks
}  // namespace pendula

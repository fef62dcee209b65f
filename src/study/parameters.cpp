// `[parameters]` and `[sweep]`: the tables whose keys are the names of parameters.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "study/tables.hpp"

namespace pendula::study {
namespace {

constexpr std::uint64_t most_points = 10'000'000;

/// What turns the numbers of a parameter's table into SI.
double unit_factor(const Value& table) {
  const Value* unit = table.find("unit");
  if (unit == nullptr) return 1;
  return unit->choice({"rad", "deg"}) == 1 ? std::numbers::pi / 180 : 1;
}

problem::Setting read_setting(const Value& value) {
  if (value.kind != Value::Kind::table) return {.value = value.number()};
  value.allow({"value", "min", "max", "fixed", "unit"});
  const auto number = [&](std::string_view key) -> std::optional<double> {
    if (value.find(key) == nullptr) return std::nullopt;
    return value.at(key).number() * unit_factor(value);
  };
  const Value* fixed = value.find("fixed");
  const problem::Setting setting{number("value"), number("min"), number("max"),
                                 fixed != nullptr && fixed->boolean()};
  if (setting.min && setting.max && *setting.min > *setting.max) {
    value.refuse("the bounds are reversed: min must not exceed max");
  }
  return setting;
}

std::vector<double> spaced(double from, double to, std::size_t points, bool log) {
  std::vector<double> values(points, from);
  for (std::size_t i = 1; i < points; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(points - 1);
    values[i] = log ? from * std::pow(to / from, share) : std::lerp(from, to, share);
  }
  if (points > 1) values.back() = to;
  return values;
}

std::vector<double> read_range(const Value& axis) {
  const Value* scale = axis.find("scale");
  const bool log = scale != nullptr && scale->choice({"linear", "log"}) == 1;
  const double from = axis.at("from").number();
  const double to = axis.at("to").number();
  const std::size_t points = axis.at("points").whole(1, most_points);
  if (log && (from <= 0 || to <= 0)) axis.refuse("a log scale needs 'from' and 'to' above 0");
  if (from > to) axis.refuse("the bounds are reversed: 'from' must be below 'to'");
  if ((from == to) != (points == 1)) axis.refuse("'from' equals 'to' if, and only if, points = 1");
  return spaced(from, to, points, log);
}

std::vector<double> read_list(const Value& list) {
  auto values = transformed(list.items(), [](const Value& item) { return item.number(); });
  if (values.empty()) list.refuse("needs at least one value");
  if (std::ranges::adjacent_find(values, std::greater_equal()) != values.end()) {
    list.refuse("the values must rise");
  }
  return values;
}

search::Axis read_axis(const Value& value) {
  if (value.kind != Value::Kind::table) return {value.key, read_list(value)};
  value.allow({"from", "to", "points", "scale", "values", "unit"});
  const Value* list = value.find("values");
  if (list != nullptr && value.children.size() > (value.find("unit") != nullptr ? 2 : 1)) {
    value.refuse("give either 'values', or 'from', 'to' and 'points'");
  }
  search::Axis axis{value.key, list != nullptr ? read_list(*list) : read_range(value)};
  const double factor = unit_factor(value);
  for (double& number : axis.values) number *= factor;
  return axis;
}

std::string write_axis(const std::vector<double>& values) {
  for (const bool log : {false, true}) {
    if (values.size() > 2 && values == spaced(values.front(), values.back(), values.size(), log)) {
      return fmt::format("{{ from = {}, to = {}, points = {}{} }}", values.front(), values.back(),
                         values.size(), log ? ", scale = \"log\"" : "");
    }
  }
  return fmt::format("{{ values = [{}] }}", fmt::join(values, ", "));
}

void check_names(const Value& table, const model::Family& family) {
  const std::vector<std::string> names = problem::parameter_names(family);
  for (const Value& value : table.children) {
    if (family.equations && std::ranges::count(names, value.key) == 0) {
      value.refuse(fmt::format("no expression uses it, and it is no initial state ({})",
                               fmt::join(family.initial_state, ", ")));
    }
    const bool of_angles =
        std::ranges::count(family.initial_state, value.key) > 0 || value.key.starts_with("offset");
    if (const Value* unit = value.find("unit"); unit != nullptr && !of_angles) {
      unit->refuse(fmt::format("only angles and their rates take a unit; {} is in SI", value.key));
    }
  }
  table.allow({names.begin(), names.end()});
}

}  // namespace

problem::Settings read_settings(const Value& parameters, const model::Family& family) {
  check_names(parameters, family);
  problem::Settings settings;
  for (const Value& value : parameters.children) settings[value.key] = read_setting(value);
  return settings;
}

std::string write_settings(const problem::Settings& settings) {
  std::string text;
  for (const auto& [name, setting] : settings) {
    std::vector<std::string> pairs;
    if (setting.value) pairs.push_back(fmt::format("value = {}", *setting.value));
    if (setting.min) pairs.push_back(fmt::format("min = {}", *setting.min));
    if (setting.max) pairs.push_back(fmt::format("max = {}", *setting.max));
    if (setting.fixed) pairs.emplace_back("fixed = true");
    text += fmt::format("{} = {{ {} }}\n", name, fmt::join(pairs, ", "));
  }
  return text;
}

search::Grid read_grid(const Value& sweep, const model::Family& family) {
  check_names(sweep, family);
  return {transformed(sweep.children, read_axis)};
}

std::string write_grid(const search::Grid& grid) {
  std::string text;
  for (const search::Axis& axis : grid.axes) text += write_key(axis.name, write_axis(axis.values));
  return text;
}

}  // namespace pendula::study

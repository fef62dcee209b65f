#include "recording/calibration.hpp"

#include <algorithm>
#include <cmath>

#include "recording/infer/lookup.hpp"
#include "recording/pendulum.hpp"
#include "recording/recording.hpp"
#include "recording/text.hpp"
#include "signal/regression.hpp"

namespace pendula::recording {
namespace {

Columns filled_columns(const Table& table, const Choices& choices) {
  Columns columns = only(all_columns(table), [](const Column& c) { return !present(c).empty(); });
  for (const Column* column : columns) require_numbers(*column, choices);
  return columns;
}

double mean_reading(const std::filesystem::path& file) {
  Choices choices(file.string());
  const Table table = load_table(file, choices);
  Columns columns = filled_columns(table, choices);
  if (columns.size() > 1) columns = only(columns, std::not_fn(is_steady));
  if (columns.size() != 1) {
    choices.refuse(
        "a calibration file holds one column of readings, and perhaps their times, but "
        "this has the columns {}",
        listing(table, all_columns(table)));
  }
  return signal::mean(present(*columns[0]));
}

std::vector<Calibration::Point> points_of_folder(const Choices& choices) {
  std::vector<Calibration::Point> points;
  for (const std::filesystem::path& file : list_folder(choices.file)) {
    const auto turns = to_number(file.stem().string());
    if (!turns) {
      choices.refuse("{} is not named by its turns from hanging, as -1.csv, 0.csv and +1.csv are",
                     quote(file.filename().string()));
    }
    points.push_back({*turns, mean_reading(file)});
  }
  return points;
}

std::vector<Calibration::Point> points_of_table(Choices& choices) {
  const Table table = load_table(choices.file, choices);
  Columns columns = filled_columns(table, choices);
  if (columns.size() != 2 || columns[0]->values.size() != columns[1]->values.size()) {
    choices.refuse("a calibration table has two columns: the turns, and the reading");
  }
  if (columns[1]->heading.role == Role::angle && columns[0]->heading.role != Role::angle)
    std::swap(columns[0], columns[1]);
  const Unit unit = columns[0]->heading.unit;
  const double per_turn = unit.dimension == Dimension::angle && unit.size > 0 ? unit.size : 1;
  std::vector<Calibration::Point> points;
  for (std::size_t i = 0; i < columns[0]->values.size(); ++i) {
    const Calibration::Point point{columns[0]->values[i] / per_turn, columns[1]->values[i]};
    if (!std::isnan(point.turns + point.reading)) points.push_back(point);
  }
  return points;
}

}  // namespace

Calibration calibrate(const std::filesystem::path& path) {
  Choices choices(path.string());
  std::error_code ignored;
  Calibration line{.points = std::filesystem::is_directory(path, ignored)
                                 ? points_of_folder(choices)
                                 : points_of_table(choices)};
  std::ranges::sort(line.points, {}, &Calibration::Point::turns);
  signal::Regression<2> regression;
  for (const auto& [turns, reading] : line.points) regression.add({1, turns}, reading);
  line.zero = regression.solution()[0];
  line.per_turn = regression.solution()[1];
  if (line.points.empty() || line.points.front().turns == line.points.back().turns ||
      !std::isnormal(line.per_turn)) {
    choices.refuse("a calibration needs different readings at two or more different turns");
  }
  for (const auto& [turns, reading] : line.points) {
    line.rms += std::pow(((reading - line.zero) / line.per_turn - turns) * whole_turn, 2);
  }
  line.rms = std::sqrt(line.rms / static_cast<double>(line.points.size()));
  if (line.points.size() > 2) {
    line.scale_sigma = signal::student_factor(line.points.size() - 2) *
                       std::sqrt(regression.variance(1)) / std::abs(line.per_turn);
  }
  return line;
}

}  // namespace pendula::recording

#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "problem/findings.hpp"

namespace pendula::output {

inline constexpr double absent = std::numeric_limits<double>::quiet_NaN();

/// Fills a table cell by cell. A column appears when it is first named, blank in the other rows.
class Sheet {
 public:
  explicit Sheet(std::size_t rows) : rows_(rows) {}

  void put(std::size_t row, const std::string& name, double number, const std::string& unit = "") {
    column({name, unit, std::vector(rows_, absent)}).numbers.at(row) = number;
  }

  void put(std::size_t row, const std::string& name, const std::string& text) {
    column({name, "", {}, std::vector<std::string>(rows_)}).texts.at(row) = text;
  }

  bool has(const std::string& name) const {
    return std::ranges::count(table_.columns, name, &problem::Column::name) > 0;
  }

  const problem::Table& table() const { return table_; }

 private:
  problem::Column& column(problem::Column blank) {
    const auto found = std::ranges::find(table_.columns, blank.name, &problem::Column::name);
    return found != table_.columns.end() ? *found : table_.columns.emplace_back(std::move(blank));
  }

  std::size_t rows_;
  problem::Table table_;
};

}  // namespace pendula::output

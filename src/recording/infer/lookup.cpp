#include "recording/infer/lookup.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "recording/text.hpp"

namespace pendula::recording {
namespace {

std::size_t number_of(const Table& table, const Column* column) {
  return static_cast<std::size_t>(column - table.data()) + 1;
}

/// The closest matches only: "angle" finds "Angle (rad)" unless a column has just that name.
Columns matches(const Table& table, const std::string& name) {
  const Columns all = all_columns(table);
  if (const auto number = to_number(name)) {
    return only(all, [&](const Column& column) {
      return static_cast<double>(number_of(table, &column)) == *number;
    });
  }
  const std::string wanted = lower(name);
  Columns found = only(all, [&](const Column& c) { return c.name == name || c.variable == name; });
  if (!found.empty()) return found;
  found = only(all, [&](const Column& c) {
    return lower(c.name) == wanted || lower(c.variable) == wanted || "/" + lower(c.name) == wanted;
  });
  if (!found.empty()) return found;
  return only(all, [&](const Column& c) {
    const std::string full = lower(c.variable.empty() ? c.name : c.variable);
    return c.heading.base == wanted || trim(full.substr(0, full.find_first_of("(["))) == wanted ||
           full.ends_with("." + wanted) || full.ends_with("/" + wanted);
  });
}

/// A column without a label, such as a shared time, belongs to every run.
std::vector<RunColumns> runs_by_label(const Columns& all) {
  std::vector<RunColumns> runs;
  for (const Column* column : all) {
    const std::string& label = column->heading.run;
    if (label.empty() || std::ranges::count(runs, label, &RunColumns::label) > 0) continue;
    runs.push_back({label, only(all, [&](const Column& other) {
                      return other.heading.run == label || other.heading.run.empty();
                    })});
  }
  return runs;
}

std::vector<RunColumns> runs_by_time(const Columns& all) {
  const Columns times = with_role(all, Role::time);
  const auto differ = [](const Column* a, const Column* b) {
    return b == a + 1 || a->heading.base != b->heading.base || a->heading.unit != b->heading.unit;
  };
  if (times.size() < 2 || std::ranges::adjacent_find(times, differ) != times.end()) return {};
  // Each run begins with its time, unless the table ends with one.
  const std::ptrdiff_t lead = times.back() == all.back() ? times[0] - all[0] : 0;
  std::vector<RunColumns> runs;
  for (std::size_t k = 0; k < times.size(); ++k) {
    const Column* begin = times[k] - lead;
    const Column* end = k + 1 < times.size() ? times[k + 1] - lead : all.back() + 1;
    runs.push_back({fmt::format("run{}", k + 1), only(all, [&](const Column& column) {
                      return &column >= begin && &column < end;
                    })});
  }
  return runs;
}

}  // namespace

Columns all_columns(const Table& table) {
  Columns columns;
  for (const Column& column : table) columns.push_back(&column);
  return columns;
}

void require_numbers(const Column& column, const Choices& choices) {
  if (column.text_line == 0) return;
  choices.refuse("line {}: {}{} is not a number", column.text_line, quote(column.text),
                 column.name.empty() ? "" : " in column " + quote(column.name));
}

Columns find_columns(const Table& table, const std::string& name, std::string_view flag,
                     const Choices& choices) {
  Columns found = name.empty() ? Columns{} : matches(table, name);
  if (found.empty()) {
    choices.refuse("{} is {}, but the columns are {}", flag, quote(name),
                   listing(table, all_columns(table)));
  }
  return found;
}

std::vector<std::string> column_names(const Table& table, const std::string& value) {
  if (!matches(table, value).empty()) return {value};
  return split(value, ',');
}

void add_joined_columns(Table& table, const std::string& name, std::string_view flag,
                        const Choices& choices) {
  if (name.find('+') == std::string::npos || !matches(table, name).empty()) return;
  Table joined;
  for (const std::string& part : split(name, '+')) {
    const Columns pieces = find_columns(table, part, flag, choices);
    if (joined.empty())
      joined.resize(pieces.size(), {.variable = name, .heading = pieces[0]->heading});
    if (pieces.size() != joined.size() || pieces[0]->variable.empty()) {
      choices.refuse("{} is {}, but only variables with equally many columns can be joined", flag,
                     quote(name));
    }
    for (std::size_t k = 0; k < pieces.size(); ++k) {
      joined[k].name += (joined[k].name.empty() ? "" : "+") + pieces[k]->name;
      std::ranges::copy(pieces[k]->values, std::back_inserter(joined[k].values));
    }
  }
  std::ranges::move(joined, std::back_inserter(table));
}

std::string spelling(const Table& table, const Columns& columns) {
  std::vector<std::string> items;
  for (const Column* column : columns) {
    const bool usable = !column->name.empty() && column->name.find(',') == std::string::npos &&
                        matches(table, column->name) == Columns{column};
    items.push_back(usable ? column->name : std::to_string(number_of(table, column)));
  }
  return fmt::format("{}", fmt::join(items, ","));
}

std::string listing(const Table& table, const Columns& columns) {
  constexpr std::size_t most = 12;
  std::vector<std::string> items;
  for (const Column* column : std::span(columns).first(std::min(columns.size(), most))) {
    items.push_back(std::to_string(number_of(table, column)));
    if (!column->name.empty()) items.back() += " " + quote(column->name);
  }
  return fmt::format("{}{}", fmt::join(items, ", "), columns.size() > most ? ", ..." : "");
}

std::vector<RunColumns> side_by_side(const Table& table) {
  const Columns all = all_columns(table);
  std::vector<RunColumns> runs = runs_by_label(all);
  if (runs.empty()) runs = runs_by_time(all);
  std::erase_if(runs, [](const RunColumns& run) {
    return only(run.columns, [](const Column& c) { return varies(c) && !is_steady(c); }).empty();
  });
  return runs;
}

}  // namespace pendula::recording

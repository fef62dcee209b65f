#include "store/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

namespace pendula::store {
namespace {

std::string member_name(const h5::Group& parent, std::string name) {
  // netCDF reads no more than 256 bytes of a name.
  if (name.size() > 200) name.clear();
  std::ranges::replace_if(
      name, [](unsigned char c) { return c == '/' || c < ' '; }, '_');
  if (name.empty() || name == "." || name == "..") name = "_";
  std::string unique = name;
  for (int copy = 2; parent.has(unique); ++copy) unique = fmt::format("{}_{}", name, copy);
  return unique;
}

}  // namespace

h5::Group create_named(const h5::Group& parent, const std::string& name) {
  h5::Group group = parent.create_group(member_name(parent, name));
  group.set_text("name", name);
  return group;
}

void write_table(const h5::Group& parent, const problem::Table& table) {
  if (table.columns.empty()) return;
  const problem::Column& first = table.columns.front();
  if (first.numbers.empty() && first.texts.empty()) return;

  constexpr std::array reaches{"file", "json", "terminal"};
  const h5::Group group = parent.create_group(member_name(parent, table.name));
  group.set_text("title", table.title);
  group.set_text("reach", reaches.at(static_cast<std::size_t>(table.reach)));
  const std::string dimension = member_name(group, first.name);
  std::vector<h5::Dataset> columns;
  for (const auto& [title, unit, numbers, texts] : table.columns) {
    const std::string name = member_name(group, title);
    columns.push_back(texts.empty() ? group.write(name, numbers) : group.write_texts(name, texts));
    if (name != title) columns.back().set_text("long_name", title);
    if (!unit.empty()) columns.back().set_text("units", unit);
  }
  columns.front().make_scale(dimension, std::span(columns).subspan(1));
}

void write_warnings(const h5::Group& parent, const std::vector<problem::Warning>& warnings) {
  using problem::Warning;
  write_table(parent, {.name = "warnings",
                       .columns = {column_of("code", warnings, &Warning::name),
                                   column_of("fit", warnings, &Warning::fit),
                                   column_of("run", warnings, &Warning::run),
                                   column_of("message", warnings, &Warning::message)}});
}

std::vector<problem::Warning> read_warnings(const h5::Group& parent) {
  if (!parent.has("warnings")) return {};
  const auto column = [&](const std::string& name) {
    return parent.dataset("warnings/" + name).read_texts();
  };
  const auto codes = column("code"), fits = column("fit"), runs = column("run"),
             messages = column("message");
  std::vector<problem::Warning> warnings(codes.size());
  for (std::size_t i = 0; i < codes.size(); ++i) {
    warnings[i] = {support::parse_code(codes[i]), fits.at(i), runs.at(i), messages.at(i)};
    if (warnings[i].name() != codes[i]) warnings[i].message += " (stored as " + codes[i] + ")";
  }
  return warnings;
}

problem::Table measure_table(std::string name, const std::vector<problem::Measure>& measures) {
  using problem::Measure;
  return {.name = std::move(name),
          .columns = {column_of("name", measures, &Measure::name),
                      column_of("value", measures, &Measure::value),
                      column_of("unit", measures, &Measure::unit)}};
}

void write_findings(const h5::Group& parent, const problem::Findings& findings) {
  write_table(parent, measure_table("measures", findings.measures));
  for (const problem::Table& table : findings.tables) write_table(parent, table);
}

}  // namespace pendula::store

// Columns by the names and numbers that users call them, and by the runs that they belong to.
#pragma once

#include <string>

#include "recording/decode/table.hpp"
#include "recording/infer/content.hpp"

namespace pendula::recording {

/// The columns that `name` stands for: one, or all of a matrix. Throws InputError if none does.
Columns find_columns(const Table& table, const std::string& name, std::string_view flag,
                     const Choices& choices);

/// The items of an option that names columns. A column's own name may hold commas.
std::vector<std::string> column_names(const Table& table, const std::string& value);

/// Adds to the table what an option such as `first+second` names: variables joined end to end.
void add_joined_columns(Table& table, const std::string& name, std::string_view flag,
                        const Choices& choices);

/// The columns as an option would name them: by name where that is unique, and else by number.
std::string spelling(const Table& table, const Columns& columns);

/// The columns for a message: "1 'time', 2 'angle'".
std::string listing(const Table& table, const Columns& columns);

Columns all_columns(const Table& table);

/// Throws InputError if the column holds text.
void require_numbers(const Column& column, const Choices& choices);

/// Those with any of the roles.
inline Columns with_role(const Columns& columns, auto... roles) {
  return only(columns, [&](const Column& c) { return ((c.heading.role == roles) || ...); });
}

struct RunColumns {
  std::string label;
  Columns columns;
};

/// The runs that lie side by side in a table. They have labels, as in "Angle (rad) Run #2", or each
/// has a time of the same name. Empty if the table is not divided so.
std::vector<RunColumns> side_by_side(const Table& table);

}  // namespace pendula::recording

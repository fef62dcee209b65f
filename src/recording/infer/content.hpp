// What a column's numbers say about it. They may have NaNs among them.
#pragma once

#include <vector>

#include "recording/decode/table.hpp"

namespace pendula::recording {

using Columns = std::vector<const Column*>;

template <class Test>
Columns only(Columns columns, const Test& test) {
  std::erase_if(columns, [&](const Column* column) { return !test(*column); });
  return columns;
}

/// Those that pass the test, unless they are too few: then all.
template <class Test>
Columns preferring(const Columns& columns, const Test& test, std::size_t fewest = 1) {
  if (columns.size() <= fewest) return columns;
  const Columns passed = only(columns, test);
  return passed.size() >= fewest ? passed : columns;
}

/// Its numbers, without the NaNs.
std::vector<double> present(const Column& column);

/// Nearly every step goes the same way, as a clock's does, even if it starts again now and then.
bool is_steady(const Column& column);

/// It never falls, but repeats most values, as a time does that was saved with few digits.
bool is_rounded_clock(const Column& column);

/// Whole numbers that mostly rise by one.
bool counts_rows(const Column& column);

bool varies(const Column& column);

/// It is smooth, and goes to and fro.
bool oscillates(const Column& column);

/// Each row's number among evenly spaced samples, from 0. Blank rows count if they are lost
/// samples. Throws InputError if the values do not show whether they are.
std::vector<double> sample_numbers(const Column& column, Choices& choices);

/// Two neighbours that trace an arc, the second at twice the first's frequency.
bool trace_an_arc(const Column& x, const Column& y);

/// Those of several oscillating columns that may be a free swing's angle: without the rates and
/// copies of others and, for one link, without what beats or goes at twice the pace.
Columns likely_angles(Columns columns, std::size_t links);

}  // namespace pendula::recording

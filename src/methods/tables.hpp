// Fills a table row by row.
#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include "problem/findings.hpp"

namespace pendula::methods {

/// The cells go to the columns in order: the texts, the numbers, and then `more` numbers.
inline void add_row(problem::Table& table, std::initializer_list<std::string_view> texts,
                    std::initializer_list<double> numbers, std::span<const double> more = {}) {
  std::size_t column = 0;
  for (const std::string_view text : texts) table.columns.at(column++).texts.emplace_back(text);
  for (const double number : numbers) table.columns.at(column++).numbers.push_back(number);
  for (const double number : more) table.columns.at(column++).numbers.push_back(number);
}

}  // namespace pendula::methods

// Which of a table's columns hold the time and the motion.
#pragma once

#include <string>
#include <vector>

#include "recording/infer/content.hpp"
#include "recording/series.hpp"

namespace pendula::recording {

struct Selection {
  Choices choices;
  std::string run;  ///< a label, where several runs lie side by side
  Quantity quantity = Quantity::angle;
  const Column* time = nullptr;  ///< none, if the samples are only counted
  Columns value;                 ///< a link each, or a gyroscope's axes
  bool from_positions = false;   ///< the values are each link's x, and then each y
  Columns sigma;
};

/// A selection for each run in the table, which must outlive them. Names decide where the numbers
/// bear them out, and else the numbers alone.
std::vector<Selection> select_columns(Table& table, std::size_t links, const Choices& choices);

/// The time, and a value for each of the channels.
Selection select_channels(Table& table, const std::vector<Channel>& channels,
                          const Choices& choices);

}  // namespace pendula::recording

#include "recording/infer/selection.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "model/family.hpp"
#include "recording/infer/lookup.hpp"
#include "signal/sampling.hpp"

namespace pendula::recording {
namespace {

/// An option that names columns.
struct ColumnOption {
  Setting<std::string> Options::*setting;
  std::string_view flag;
  std::size_t count = 0;  ///< of the columns that it may name; 0 for one a link
};

constexpr ColumnOption time_option{&Options::time_column, "--time-column", 1},
    angle_option{&Options::angle_column, "--angle-column"},
    rate_option{&Options::rate_column, "--rate-column", 3},
    x_option{&Options::x_column, "--x-column"}, y_option{&Options::y_column, "--y-column"},
    sigma_option{&Options::sigma_column, "--sigma-column"};

/// The names in an option. More variables than there are links are joined end to end.
std::vector<std::string> named_in(const Table& table, const ColumnOption& option, std::size_t links,
                                  const Choices& choices) {
  if (!(choices.*option.setting)) return {};
  std::vector<std::string> names = column_names(table, *(choices.*option.setting));
  const bool joins = (option.count > 0 ? option.count : links) == 1 && !table[0].variable.empty();
  return joins ? std::vector{fmt::to_string(fmt::join(names, "+"))} : names;
}

class Selector {
 public:
  Selector(const Table& table, Columns columns, std::size_t links, const Choices& choices)
      : table_(table), free_(std::move(columns)), links_(links), chosen_{choices} {}

  Selection select() && {
    const Columns angles = given(angle_option), rates = given(rate_option);
    const Columns xs = given(x_option), ys = given(y_option);
    if (int{!angles.empty()} + int{!rates.empty()} + int{!xs.empty() || !ys.empty()} > 1) {
      choices_.refuse("give only one of --angle-column, --rate-column and --x-column");
    }
    if (!choices_.sigma_file) chosen_.sigma = given(sigma_option);
    if (chosen_.sigma.size() > links_)
      choices_.refuse("--sigma-column names more than a column a link");
    set_aside(chosen_.sigma);
    for (const Columns* columns : {&angles, &rates, &xs, &ys}) {
      if (columns->size() <= links_) set_aside(*columns);
      if (!columns->empty()) keep_length_of(*columns->front());
    }
    take_time();
    if (!angles.empty()) {
      take_angles(without_time(angles), "");
    } else if (!rates.empty()) {
      take_rates(without_time(rates), "");
    } else if (!xs.empty() || !ys.empty()) {
      take_positions(xs.empty() ? with_role(free_, Role::x) : xs,
                     ys.empty() ? with_role(free_, Role::y) : ys, "by its name");
    } else {
      find_motion();
    }
    return std::move(chosen_);
  }

  Selection select(const std::vector<Channel>& channels) && {
    chosen_.quantity = Quantity::other;
    for (const auto& [name, column] : channels) {
      const Columns found = find_columns(table_, column, name + " under `columns`", choices_);
      if (found.size() > 1) {
        choices_.refuse("{} could be any of the columns {}: name one under `columns`", name,
                        listing(table_, found));
      }
      if (found.front()->text_line == 0 && present(*found.front()).empty()) {
        choices_.refuse("the column {}, which is to hold {}, is empty", listing(table_, found),
                        name);
      }
      chosen_.value.push_back(found.front());
      set_aside(found);
      keep_length_of(*found.front());
    }
    take_time();
    return std::move(chosen_);
  }

 private:
  Columns given(const ColumnOption& option) {
    Columns columns;
    for (const std::string& name : named_in(table_, option, links_, choices_)) {
      const Columns found = find_columns(table_, name, option.flag, choices_);
      // A name may occur in each of several runs.
      const auto is_here = [&](const Column& c) { return std::ranges::count(free_, &c) > 0; };
      std::ranges::copy(preferring(found, is_here), std::back_inserter(columns));
    }
    return columns;
  }

  void set_aside(const Columns& columns) {
    for (const Column* column : columns) std::erase(free_, column);
  }

  void keep_length_of(const Column& column) {
    std::erase_if(free_, [&](auto other) { return other->values.size() != column.values.size(); });
  }

  Columns without_time(const Columns& columns) const {
    return preferring(columns, [&](const Column& column) { return &column != chosen_.time; });
  }

  void decide(const ColumnOption& option, const Columns& columns, const std::string& reason) {
    (choices_.*option.setting).decide(spelling(table_, columns), reason);
  }

  void take_time() {
    if (choices_.time_file) return;
    Columns found = preferring(given(time_option), is_steady);
    std::string reason = "by its name";
    if (found.empty() && choices_.sample_rate) {
      found = only(with_role(free_, Role::counter), counts_rows);
      // A count shows where samples were lost, unless it is one that runs over.
      found = only(found, [](const Column& c) {
        return c.heading.base.starts_with("frame") ||
               (std::ranges::is_sorted(c.values) &&
                signal::extent(c.values) >= double(c.values.size()));
      });
      if (found.size() != 1) return note_unused_time();
    }
    if (found.empty()) {
      // Rows out of order leave a time neither steady nor oscillating.
      found = only(with_role(free_, Role::time),
                   [](const Column& c) { return varies(c) && !oscillates(c); });
      if (found.size() > 1) found = likely_clocks(found);
    }
    if (found.empty()) {
      // A link that spins rises steadily too.
      const bool named_pair = family_.is_chaotic && with_role(free_, Role::angle).size() >= 2;
      found = likely_clocks(only(
          free_, [&](const Column& c) { return !named_pair || c.heading.role != Role::angle; }));
      reason = "the only one that rises steadily";
    }
    if (found.empty()) found = only(free_, is_rounded_clock);
    if (found.empty()) {
      found = with_role(free_, Role::interval);
      reason = "the intervals between samples, summed";
    }
    if (found.empty()) {
      for (const Column* column : with_role(free_, Role::time)) require_numbers(*column, choices_);
      return;  // the sample rate is asked for once the values prove to be a swing
    }
    if (found.size() > 1) {
      choices_.refuse("the time could be any of the columns {}: give --time-column",
                      listing(table_, found));
    }
    chosen_.time = found[0];
    decide(time_option, found, reason);
    set_aside(found);
    keep_length_of(*found[0]);
  }

  /// A row number is a clock only for want of a better, and so is a second copy of the time.
  static Columns likely_clocks(const Columns& columns) {
    Columns steady = only(columns, is_steady);
    Columns clocks = only(steady, [](const Column& column) {
      const Role role = column.heading.role;
      return role == Role::time || (role != Role::stamp && !counts_rows(column));
    });
    if (clocks.empty()) clocks = with_role(steady, Role::stamp);
    if (clocks.empty()) return steady;
    clocks = preferring(clocks, [](const Column& c) { return c.values.back() > c.values[0]; });
    const auto has_unit = [](const Column& c) {
      return c.heading.unit.dimension == Dimension::time;
    };
    clocks = preferring(clocks, has_unit);
    const Column& first = *clocks[0];
    const auto same_span = [&](const Column* other) {
      return other->values.size() == first.values.size() &&
             (has_unit(first) || other->values.back() == first.values.back());
    };
    if (std::ranges::all_of(clocks, same_span)) clocks.resize(1);
    return clocks;
  }

  void note_unused_time() {
    const Columns times = only(with_role(free_, Role::time), is_steady);
    if (times.empty()) return;
    choices_.note(Code::time_ignored, "The sample rate replaces the times in column {}.",
                  listing(table_, {times[0]}));
  }

  void take_angles(Columns columns, const std::string& reason) {
    if (columns.size() > links_) {
      const Columns swinging = only(columns, oscillates);
      if (swinging.size() >= links_) columns = likely_angles(swinging, links_);
    }
    if (columns.size() != links_) {
      choices_.refuse("{}, and the candidates are the columns {}: give --angle-column with {}",
                      family_.has_omega0 ? "one link has one angle" : "two links have two angles",
                      listing(table_, columns),
                      family_.has_omega0 ? "one of them" : "a pair, or a file for each link");
    }
    chosen_.value = columns;
    decide(angle_option, columns, reason);
  }

  static bool is_gyroscope(const Columns& columns) {
    std::set<char> axes;
    for (const Column* column : columns) axes.insert(column->heading.axis);
    return columns.size() > 1 && axes.size() == columns.size() && !axes.contains(0);
  }

  void take_rates(const Columns& columns, const std::string& reason) {
    if (!family_.has_omega0)
      choices_.refuse("two links need angles, not rates: give --angle-column");
    if (columns.size() > 1 && !is_gyroscope(columns) &&
        (!choices_.rate_column || columns.size() > 3)) {
      choices_.refuse("the rate could be any of the columns {}: give --rate-column",
                      listing(table_, columns));
    }
    chosen_.quantity = Quantity::rate;
    chosen_.value = columns;
    decide(rate_option, columns, reason);
  }

  void take_positions(const Columns& xs, const Columns& ys, const std::string& reason) {
    if (xs.size() != links_ || ys.size() != links_) {
      choices_.refuse("each link needs one x and one y: give --x-column and --y-column, of {}",
                      listing(table_, all_columns(table_)));
    }
    chosen_.value = xs;
    std::ranges::copy(ys, std::back_inserter(chosen_.value));
    const auto differ = [](const Column* a, const Column* b) {
      return a->heading.unit.dimension == Dimension::length &&
             b->heading.unit.dimension == Dimension::length && a->heading.unit != b->heading.unit;
    };
    if (std::ranges::adjacent_find(chosen_.value, differ) != chosen_.value.end()) {
      choices_.refuse("the positions in the columns {} must all have one unit",
                      listing(table_, chosen_.value));
    }
    chosen_.from_positions = true;
    decide(x_option, xs, reason);
    decide(y_option, ys, reason);
  }

  bool find_positions(const Columns& swinging, const Columns& moving) {
    Columns xs = with_role(swinging, Role::x), ys = with_role(swinging, Role::y);
    // A small swing's height is lost in the noise, or among a tracker's slips.
    if (const std::size_t found = xs.size() + ys.size(); found > 0 && found < 2 * links_) {
      xs = with_role(moving, Role::x);
      ys = with_role(moving, Role::y);
    }
    if (!xs.empty() && !ys.empty()) {
      take_positions(xs, ys, "by its name");
      return true;
    }
    const Columns unnamed = with_role(swinging, Role::unknown, Role::position);
    if (!family_.has_omega0 || unnamed.size() != 2 || !trace_an_arc(*unnamed[0], *unnamed[1]))
      return false;
    take_positions({unnamed[0]}, {unnamed[1]}, "the two trace an arc");
    return true;
  }

  void find_motion() {
    const Columns moving = only(free_, [&](const Column& column) {
      return varies(column) && column.heading.role != Role::stamp &&
             (chosen_.time != nullptr || !is_steady(column));
    });
    if (moving.empty()) {
      for (const Column* column : free_) require_numbers(*column, choices_);
      choices_.refuse("no column holds an angle that changes with the time; the columns are {}",
                      listing(table_, all_columns(table_)));
    }
    if (family_.has_omega0) refuse_two_links(with_role(moving, Role::angle));
    // In rows that are out of order, or few, nothing oscillates.
    const bool in_order =
        chosen_.time == nullptr || is_steady(*chosen_.time) || is_rounded_clock(*chosen_.time);
    const Columns swinging = in_order ? preferring(moving, oscillates) : moving;
    Columns angles = with_role(swinging, Role::angle);
    // The name of a computed angle says nothing against a measured one beside it.
    if (only(angles, [](const Column& c) { return c.heading.is_computed; }).size() >= links_)
      angles = with_role(swinging, Role::angle, Role::unknown);
    if (angles.size() >= links_) return take_angles(angles, "by its name");
    // A link that spins does not oscillate.
    if (family_.is_chaotic && with_role(moving, Role::angle).size() == 2)
      return take_angles(with_role(moving, Role::angle), "by its name");
    if (find_positions(swinging, moving)) return;
    const Columns rates = with_role(swinging, Role::rate);
    Columns rest = only(swinging, [](const Column& column) {
      const Role role = column.heading.role;
      return role != Role::rate && role != Role::sigma && role != Role::other &&
             role != Role::interval;
    });
    if (is_gyroscope(with_role(free_, Role::rate)) && !rates.empty()) {
      return take_rates(with_role(moving, Role::rate), "a gyroscope's axes");
    }
    if (rest.empty() && !rates.empty())
      return take_rates(rates, "by its name, and there is no angle");
    take_angles(rest.empty() ? swinging : rest, swinging.size() == links_
                                                    ? "nothing else oscillates"
                                                    : "nothing else moves like a free swing");
  }

  /// As in "angle1 (rad)" and "angle2 (rad)", of which neither is one link's swing.
  void refuse_two_links(const Columns& angles) {
    if (angles.size() != 2 || angles[0]->heading.base != angles[1]->heading.base ||
        angles[0]->heading.unit != angles[1]->heading.unit ||
        (!angles[0]->variable.empty() && angles[0]->variable == angles[1]->variable)) {
      return;
    }
    choices_.refuse(
        "the columns {} seem to be two links: give a study with kind = \"double\" and the rig's "
        "numbers (to inspect them, --kind double), or --angle-column for one of them",
        listing(table_, angles));
  }

  const Table& table_;
  Columns free_;
  std::size_t links_;
  const model::Family& family_ = model::linkage(static_cast<int>(links_));
  Selection chosen_;
  Choices& choices_ = chosen_.choices;
};

}  // namespace

Selection select_channels(Table& table, const std::vector<Channel>& channels,
                          const Choices& choices) {
  return Selector(table, all_columns(table), channels.size(), choices).select(channels);
}

std::vector<Selection> select_columns(Table& table, std::size_t links, const Choices& choices) {
  std::vector<std::pair<std::string_view, std::string>> named;  // a flag, and a name after it
  for (const ColumnOption* option :
       {&time_option, &angle_option, &rate_option, &x_option, &y_option}) {
    if (option == &time_option && choices.time_file) continue;
    for (const std::string& name : named_in(table, *option, links, choices)) {
      add_joined_columns(table, name, option->flag, choices);
      named.emplace_back(option->flag, name);
    }
  }
  // A column that the user named picks its run.
  std::vector<RunColumns> runs = side_by_side(table);
  for (const auto& [flag, name] : named) {
    const Columns found = find_columns(table, name, flag, choices);
    std::erase_if(runs, [&](const RunColumns& run) {
      return std::ranges::find_first_of(found, run.columns) == found.end();
    });
  }
  if (runs.empty()) runs.push_back({"", all_columns(table)});
  std::vector<Selection> selections;
  for (const RunColumns& run : runs) {
    selections.push_back(Selector(table, run.columns, links, choices).select());
    if (runs.size() > 1) selections.back().run = run.label;
  }
  return selections;
}

}  // namespace pendula::recording

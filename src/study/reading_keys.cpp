#include "study/reading_keys.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "problem/lists.hpp"
#include "recording/decode/heading.hpp"
#include "recording/pendulum.hpp"
#include "recording/text.hpp"

namespace pendula::study {
namespace {

using recording::Options, recording::Paths, recording::Zero;

/// How the values of one type are written.
template <class T>
struct Syntax {
  std::string form;
  std::function<T(const Value&)> read;
  std::function<std::string(const T&)> write = [](const T& item) { return fmt::to_string(item); };
};

template <class T>
ReadingKey setting(std::string_view name, recording::Setting<T> Options::*field,
                   const Syntax<T>& syntax, std::string_view help) {
  const auto read = [=](Options& o, const Value& v) { o.*field = {syntax.read(v)}; };
  const auto write = [=](const Options& o) { return o.*field ? syntax.write(*(o.*field)) : ""; };
  ReadingKey key{{"recordings", name, help, {syntax.form, read, write}},
                 [=](const Options& o) { return (o.*field).reason; }};
  if constexpr (std::is_same_v<T, Paths>) key.paths = field;
  return key;
}

template <class T>
Syntax<T> one_of(const std::vector<std::string_view>& names, const std::vector<T>& meanings) {
  return {fmt::to_string(fmt::join(names, "|")),
          [=](const Value& v) -> T { return meanings[v.choice(names)]; },
          [=](const T& meaning) {
            return std::string(
                names.at(std::find(meanings.begin(), meanings.end(), meaning) - meanings.begin()));
          }};
}

Syntax<bool> either(std::string_view first, std::string_view second, bool meaning_of_first) {
  return one_of<bool>({first, second}, {meaning_of_first, !meaning_of_first});
}

Syntax<double> real(const char* form, Sign sign) {
  return {form, [=](const Value& v) { return v.number(sign); }};
}

Syntax<std::size_t> whole_from(std::size_t least) {
  return {"N", [=](const Value& v) { return v.whole(least, 1'000'000'000); }};
}

/// Two items or, `per_link`, one for both.
template <class T>
Syntax<std::vector<T>> pair_of(const Syntax<T>& item, bool per_link = true) {
  const auto read = [=](const Value& value) {
    const std::vector<Value> words = value.words();
    if (words.size() != 2 && (!per_link || words.size() != 1))
      value.refuse(per_link ? "must be one value, or one for each link" : "must be a pair");
    return std::vector{item.read(words.front()), item.read(words.back())};
  };
  return {item.form, read, [=](const std::vector<T>& items) {
            const std::string first = item.write(items.front()), last = item.write(items.back());
            return per_link && first == last ? first : first + "," + last;
          }};
}

std::string read_names(const Value& value) {
  const std::vector<std::string> items = transformed(value.items(), &Value::text);
  if (items.empty() || items[0].empty()) value.refuse("must be a name");
  return fmt::to_string(fmt::join(items, ","));
}

Syntax<Paths> files(const char* form) {
  const auto read = [](const Value& value) {
    std::error_code unreadable;
    const bool as_written =
        value.kind == Value::Kind::list || std::filesystem::exists(value.text(), unreadable);
    const auto names = transformed(as_written ? value.items() : value.words(), read_names);
    if (names.empty() || names.size() > 2) value.refuse("must name a file, or one for each link");
    return Paths(names.begin(), names.end());
  };
  return {form, read, [](const Paths& paths) {
            return paths[0].string() + (paths.size() > 1 ? "," + paths[1].string() : "");
          }};
}

double read_angle_unit(const Value& word) {
  if (word.content == "rad") return recording::whole_turn;
  if (word.content == "deg") return recording::degrees_a_turn;
  const double counts = word.content.starts_with("counts:")
                            ? recording::to_number(word.content.substr(7)).value_or(0)
                            : 0;
  if (counts == 0) word.refuse("must be rad, deg, or counts:N with N the counts in a turn");
  return counts;
}

double read_time_unit(const Value& word) {
  const recording::Unit unit = recording::parse_unit(word.text());
  if (unit.dimension != recording::Dimension::time)
    word.refuse(
        "must be s, ms, us, ns, min, day, or a tick below a second, such as 0.1ms or 1/60s");
  return unit.size;
}

std::string time_unit_name(double per_second) {
  for (const char* name : {"s", "ms", "us", "ns", "min", "day"}) {
    if (recording::parse_unit(name).size == per_second) return name;
  }
  return fmt::format("1/{}s", per_second);
}

Zero read_zero(const Value& word) {
  if (const auto reading = recording::to_number(word.content)) return {Zero::reading, *reading};
  if (word.content != "bottom" && word.content != "top")
    word.refuse("must be bottom, top, or the reading when hanging");
  return {word.content == "top" ? Zero::top : Zero::bottom};
}

std::string write_zero(const Zero& zero) {
  if (zero.place == Zero::reading) return fmt::to_string(zero.value);
  return zero.place == Zero::top ? "top" : "bottom";
}

double read_turns(const Value& word) {
  if (word.number() != std::floor(word.number())) word.refuse("must be a whole number");
  return word.number();
}

}  // namespace

std::span<const ReadingKey> reading_keys() {
  static const Syntax<std::string> names{"NAME", read_names};
  static const std::vector<ReadingKey> keys{
      setting("sheet", &Options::sheet, names,
              "The sheet of a workbook, by name or by number from 1"),
      setting(
          "separator", &Options::separator,
          one_of<char>({"comma", "tab", "semicolon", "space", "bar"}, {',', '\t', ';', ' ', '|'}),
          "What separates the cells of a text file"),
      setting("decimal", &Options::decimal, one_of<char>({"point", "comma"}, {'.', ','}),
              "The decimal mark"),
      setting("skip_rows", &Options::skip_rows, whole_from(0),
              "Lines to ignore at the top of the file"),
      setting("time_file", &Options::time_file, files("FILE"),
              "A file of its own that holds the times"),
      setting("time_column", &Options::time_column, names,
              "The time: a column's or variable's name, or a number from 1"),
      setting("time_unit", &Options::time_unit,
              Syntax<double>{"s|ms|us|ns|min|day|TICK", read_time_unit, time_unit_name},
              "The unit of the time, or a clock's tick such as 0.1ms"),
      setting("sample_rate", &Options::sample_rate, real("HZ", Sign::positive),
              "Samples a second, in place of times; or frames a second"),
      setting("angle_column", &Options::angle_column, names, "The angle; a pair for two links"),
      setting("rate_column", &Options::rate_column, names,
              "An angular rate in place of an angle, or a gyroscope's three"),
      setting("x_column", &Options::x_column, names,
              "The bob's horizontal position, in place of an angle"),
      setting("y_column", &Options::y_column, names, "The bob's vertical position"),
      setting("pivot", &Options::pivot, pair_of(real("X,Y", Sign::any), false),
              "The pivot, in the units of the positions"),
      setting("angle_unit", &Options::angle_unit,
              pair_of<double>({"rad|deg|counts:N", read_angle_unit, recording::angle_unit_name}),
              "The unit of the angle, or of a rate times a second"),
      setting("calibration", &Options::calibration, files("PATH"),
              "A sensor's readings at whole turns, which scale the angle"),
      setting("scale_sigma", &Options::scale_sigma, real("SHARE", Sign::nonnegative),
              "The relative uncertainty of the angle's scale, such as 0.02"),
      setting("first_link", &Options::lower_first, either("upper", "lower", false),
              "Which of two links the first column or file holds"),
      setting("angles", &Options::relative, either("absolute", "relative", false),
              "Whether the lower link's angle counts from the upper link"),
      setting("unwrap", &Options::unwrap, either("on", "off", true),
              "Whether jumps of a whole turn are undone"),
      setting("zero", &Options::zero, pair_of<Zero>({"bottom|top|READING", read_zero, write_zero}),
              "Where the angle is zero, or the reading when hanging"),
      setting("turns", &Options::turns, pair_of<double>({"N", read_turns}),
              "Whole turns to take off the angle"),
      setting("sigma_file", &Options::sigma_file, files("FILE"),
              "A file of standard deviations; a pair for two links"),
      setting("sigma_column", &Options::sigma_column, names,
              "The standard deviations, which weight the samples"),
      setting("outliers", &Options::drop_outliers, either("drop", "keep", true),
              "What becomes of samples far from their neighbours"),
      setting("frozen", &Options::drop_frozen, either("drop", "keep", true),
              "What becomes of stretches where the value froze or clipped"),
      setting("swing", &Options::swing, whole_from(1),
              "Which one of several swings in the file, from 1"),
      setting("from", &Options::from, real("S", Sign::nonnegative),
              "The window's start, in seconds from the first sample"),
      setting("to", &Options::to, real("S", Sign::nonnegative), "The window's end"),
  };
  return keys;
}

Options with_flags(Options options, const Flags& flags) {
  for (const ReadingKey& key : reading_keys()) {
    const auto flag = flags.find(fmt::format("{}.{}", key.table, key.name));
    if (flag != flags.end())
      key.codec.read(options, {.key = flag_for(key.name), .content = flag->second});
  }
  return options;
}

std::vector<recording::Decision> decisions(const Options& options) {
  std::vector<recording::Decision> all;
  for (const ReadingKey& key : reading_keys()) {
    if (const std::string value = key.codec.write(options); !value.empty())
      all.push_back({std::string(key.name), value, key.reason(options)});
  }
  return all;
}

Options resolved_options(const recording::Recording& recording) {
  Flags flags;
  for (const auto& [key, value, reason] : decisions(recording.plan))
    flags["recordings." + key] = value;
  return with_flags({}, flags);
}

Paths option_paths(const Options& options, std::string_view key) {
  const auto field = std::ranges::find(reading_keys(), key, &ReadingKey::name)->paths;
  return field == nullptr ? Paths{} : (options.*field).value_or(Paths{});
}

}  // namespace pendula::study

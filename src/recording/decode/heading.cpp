#include "recording/decode/heading.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "recording/pendulum.hpp"
#include "recording/text.hpp"

namespace pendula::recording {
namespace {

constexpr auto unit_spellings = std::to_array<std::pair<Unit, std::string_view>>({
    {{Dimension::time, 1}, "s sec secs second seconds sek sekunden secondes segundos 秒"},
    {{Dimension::time, 1e3}, "ms msec millis millisec millisecond milliseconds"},
    {{Dimension::time, 1e6}, "us µs μs usec micros microsecond microseconds"},
    {{Dimension::time, 1e9}, "ns nsec nanos nanosecond nanoseconds"},
    {{Dimension::time, 1.0 / 60}, "min minute minutes"},
    {{Dimension::time, 1.0 / 86400}, "day days datenum"},
    {{Dimension::angle, whole_turn}, "rad rads radian radians radianes"},
    {{Dimension::angle, degrees_a_turn},
     "deg degs degree degrees ° º ˚ grad grados graus degrés gradi 度"},
    {{Dimension::angle, 1000 * whole_turn}, "mrad"},
    {{Dimension::angle, 1e6 * whole_turn}, "urad µrad μrad"},
    {{Dimension::angle, 1000 * degrees_a_turn}, "mdeg"},
    {{Dimension::angle, 60 * degrees_a_turn}, "arcmin"},
    {{Dimension::angle, 400}, "gon"},
    {{Dimension::angle, 2}, "πrad pirad"},
    {{Dimension::angle, 1}, "rev revs revolutions turn turns"},
    // A tenth of a degree may be a sensor's step, or the amplitude that names the column.
    {{Dimension::angle}, "count counts tick ticks steps pulses 0.1deg 0.1° 0.01deg 0.01°"},
    {{Dimension::rate, whole_turn}, "rad_s radps"},
    {{Dimension::rate, degrees_a_turn}, "deg_s dps"},
    {{Dimension::rate, 1000 * degrees_a_turn}, "mdps"},
    {{Dimension::rate, 60}, "rpm"},
    {{Dimension::length, 0, "m"}, "m meters metres"},
    {{Dimension::length, 0, "m", 1e-2}, "cm"},
    {{Dimension::length, 0, "m", 1e-3}, "mm"},
    {{Dimension::length}, "px pixel pixels"},
    {{Dimension::voltage, 0, "V"}, "v volt volts voltage"},
    {{Dimension::voltage, 0, "V", 1e-3}, "mv"},
    {{Dimension::other, 0, "A", 1e-3}, "ma"},
    {{Dimension::other, 0, "m/s", 1e-2}, "cm/s"},
    {{Dimension::other, 0, "m/s", 1e-3}, "mm/s"},
    {{Dimension::other, 0, "rad/s^2", whole_turn / degrees_a_turn}, "deg/s2 deg/s^2 deg/s² °/s²"},
    {{Dimension::other},
     "m/s m/s2 m/s^2 m/s² rad/s2 rad/s^2 rad/s² rad/s/s rads-2 rads^-2 g n j hz kg °c µt μt %"},
});

// The first match wins: "angle error" is a sigma, and "angle rate" a rate.
constexpr auto role_words = std::to_array<std::pair<Role, std::string_view>>({
    {Role::sigma, "sigma σ std stdev stddev sd uncertainty unc error err deviation"},
    {Role::other,
     "acceleration accel acc accelerometer ddot energy temperature temp vx vy ax ay az absolute "
     "magnitude force torque period"},
    {Role::rate,
     "omega ω gyro gyroscope velocity vel speed rate dot dtheta dphi thetadot gx gy gz"},
    {Role::angle,
     "angle angles theta θ ϑ Θ phi φ ϕ Φ winkel ángulo angulo angolo hoek encoder 角度"},
    {Role::interval, "dt Δt interval intervals deltat"},
    {Role::time, "t time times timestamp elapsed zeit temps tiempo tempo tijd tout 时间 時間"},
    {Role::counter, "frame frames index idx sample n i no nr packet row step unnamed"},
    {Role::x, "x"},
    {Role::y, "y"},
    {Role::position, "position pos displacement distance"},
});

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || static_cast<unsigned char>(c) >= 0x80;
}

std::string plain_brackets(std::string_view text) {
  std::string plain(text);
  for (const char* open : {"[", "（", "［"}) replace_all(plain, open, "(");
  for (const char* close : {"]", "）", "］"}) replace_all(plain, close, ")");
  return plain;
}

/// In lower case, with "timeMs" parted into "time ms".
std::string parted(std::string name) {
  for (std::size_t at = 1; at < name.size(); ++at) {
    const bool after_lower_case = name[at - 1] >= 'a' && name[at - 1] <= 'z';
    if (after_lower_case && name[at] >= 'A' && name[at] <= 'Z') name.insert(at, " ");
  }
  return lower(name);
}

std::vector<std::string> words_of(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return !is_letter(c); }, ' ');
  std::vector<std::string> words = split(text, ' ');
  std::erase(words, "");
  return words;
}

/// Removes the label of a run from `name`, and returns it.
std::string take_run(std::string& name) {
  if (name.starts_with("latest:")) {
    name.erase(0, 7);
    return "latest";
  }
  for (const std::string_view word : {"run", "trial", "data set"}) {
    const std::size_t at = name.find(word);
    if (at == std::string::npos || (at > 0 && is_letter(name[at - 1]))) continue;
    const std::size_t first = name.find_first_not_of(" #_", at + word.size());
    if (first == std::string::npos || !is_digit(name[first])) continue;
    const std::size_t end = std::min(name.find_first_not_of("0123456789", first), name.size());
    std::string run = "run" + name.substr(first, end - first);
    name.erase(at, end - at);
    return run;
  }
  return "";
}

/// Removes what is in brackets from `name`, and returns the unit among it.
Unit take_bracketed_unit(std::string& name) {
  Unit unit;
  for (std::size_t open = 0; (open = name.find('(')) != std::string::npos;) {
    const std::size_t close = std::min(name.find(')', open), name.size());
    if (unit.dimension == Dimension::unknown) {
      unit = parse_unit(name.substr(open + 1, close - open - 1));
    }
    name.erase(open, close - open + 1);
  }
  return unit;
}

/// The unit that ends "time_us", "angle/deg" or "t in s". A bare m, v or g could mean anything.
Unit take_trailing_unit(std::string& name) {
  const auto in_number = [](char c) { return is_digit(c) || c == '.'; };
  const bool has_uncertainty = std::min(name.find("±"), name.find('+')) != std::string::npos;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (at > 0 && is_letter(name[at - 1]) && !name.substr(at).starts_with("°")) continue;
    if (at > 0 && in_number(name[at - 1]) && in_number(name[at])) continue;
    const Unit unit = parse_unit(name.substr(at));
    // The numbers in "t ± 0.01 s" and "time 2 ms" are an uncertainty and a label, not a unit's.
    if (name.find_first_of("0123456789", at) != std::string::npos &&
        unit.dimension != Dimension::rate &&
        (has_uncertainty || (is_digit(name[at]) && name[at + 1] == ' ')))
      continue;
    // A lone "v" is as likely a velocity.
    const bool volts = unit.dimension == Dimension::voltage && name.size() - at > 1;
    if (unit.dimension == Dimension::time || unit.dimension == Dimension::angle ||
        unit.dimension == Dimension::rate || volts) {
      if (at > 0) name.erase(at);
      return unit;
    }
  }
  return {};
}

Role role_of(const std::vector<std::string>& words, Dimension dimension) {
  const auto named = std::ranges::find_if(role_words, [&](const auto& entry) {
    return std::ranges::any_of(words, [&](const auto& word) { return among(word, entry.second); });
  });
  const Role by_name = named == role_words.end() ? Role::unknown : named->first;
  if (by_name == Role::sigma) return by_name;
  switch (dimension) {
    case Dimension::time:
      return by_name == Role::other || by_name == Role::angle || by_name == Role::interval
                 ? by_name
                 : Role::time;
    case Dimension::angle:
      return by_name == Role::rate || by_name == Role::time ? by_name : Role::angle;
    case Dimension::rate:
      return by_name == Role::other ? by_name : Role::rate;
    case Dimension::other:
      return Role::other;
    default:
      return by_name;
  }
}

/// A clock's tick, such as "0.1ms" or "1/60s".
Unit parse_tick(const std::string& word) {
  const std::size_t end = word.find_last_of("0123456789") + 1;
  if (end == 0 || end == word.size()) return {};
  const std::vector<std::string> fraction = split(word.substr(0, end), '/');
  const double above = to_number(fraction[0]).value_or(0);
  const double below = fraction.size() == 1 ? 1 : to_number(fraction.back()).value_or(0);
  Unit unit = parse_unit(word.substr(end));
  if (unit.dimension != Dimension::time || above <= 0 || below <= 0 || fraction.size() > 2)
    return {};
  unit.multiple = above / below;
  unit.size = unit.size * below / above;
  return unit.size > 1 && std::isfinite(unit.size) ? unit : Unit{};  // "30 s" is a duration
}

}  // namespace

Unit parse_unit(std::string_view text) {
  if (text.size() > 32) return {};
  std::string word = lower(plain_brackets(text));
  std::erase_if(word, [](char c) { return c == '(' || c == ')' || c == ' '; });
  for (const auto& [unit, spellings] : unit_spellings) {
    if (among(word, spellings)) return unit;
  }
  if (const Unit tick = parse_tick(word); tick.dimension == Dimension::time) return tick;
  // Any angle over any time is a rate, and a length over a time is not.
  for (const char* inverse : {"s^-1", "s-1", "s⁻¹"}) replace_all(word, inverse, "/s");
  for (const char* per : {"_per_", "per", "./", "·/"}) replace_all(word, per, "/");
  const std::vector<std::string> parts = split(word, '/');
  if (parts.size() != 2) return {};
  const Unit above = parse_unit(parts[0]), below = parse_unit(parts[1]);
  if (below.dimension != Dimension::time) return {};
  if (above.dimension == Dimension::angle) return {Dimension::rate, above.size / below.size};
  return {above.dimension == Dimension::length ? Dimension::other : Dimension::unknown};
}

Heading parse_heading(std::string_view name, Unit unit) {
  std::string text = parted(plain_brackets(trim(name.substr(0, 256))));
  Heading heading{.run = take_run(text)};
  heading.has_brackets = text.find('(') != std::string::npos;
  heading.unit = take_bracketed_unit(text);
  if (heading.unit.dimension == Dimension::unknown) heading.unit = take_trailing_unit(text);
  // A plain "ms" below "time (0.1 ms)" may only repeat a part of it.
  if (unit.dimension != Dimension::unknown && heading.unit.multiple == 1) heading.unit = unit;
  const std::vector<std::string> words = words_of(text);
  heading.role = role_of(words, heading.unit.dimension);
  if (const std::size_t digit = text.find_last_of("12"); digit != std::string::npos)
    heading.link = text[digit] - '0';
  for (const std::string& word : words) {
    if (among(word, "lower bottom outer second")) heading.link = 2;
    if (among(word, "model fit fitted sim simulated simulation theory predicted"))
      heading.is_computed = true;
    heading.base += (heading.base.empty() ? "" : " ") + word;
    if (among(word, "x y z gx gy gz")) heading.axis = word.back();
  }
  return heading;
}

}  // namespace pendula::recording

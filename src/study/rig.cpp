#include <fmt/format.h>

#include "study/tables.hpp"

namespace pendula::study {
namespace {

using model::Uncertain;

/// A number of some part of the rig, and its key.
template <class Owner, class Number = Uncertain>
struct Field {
  std::string_view key;
  Number Owner::*member;
  Sign sign = Sign::nonnegative;
  bool required = false;
};

using LinkField = Field<model::Link, std::optional<Uncertain>>;
const std::vector<LinkField> link_fields{
    {"length", &model::Link::length, Sign::positive},
    {"mass", &model::Link::mass, Sign::positive},
    {"com", &model::Link::com, Sign::any},
    {"inertia", &model::Link::inertia, Sign::positive},
    {"inertia_com", &model::Link::inertia_com},
};

const std::vector<Field<model::Rod>> rod_fields{
    {"mass_per_length", &model::Rod::mass_per_length, Sign::nonnegative, true},
    {"pivot_mass", &model::Rod::pivot_mass},
    {"tip_mass", &model::Rod::tip_mass},
};

const std::vector<Field<model::Part>> part_fields{
    {"mass", &model::Part::mass},
    {"place", &model::Part::place, Sign::any},
    {"inertia", &model::Part::inertia},
};

const std::vector<Field<model::Bearing>> bearing_fields{
    {"inner_diameter", &model::Bearing::inner_diameter, Sign::positive, true},
    {"ball_diameter", &model::Bearing::ball_diameter, Sign::positive, true},
    {"ball_mass", &model::Bearing::ball_mass},
    {"ball_inertia", &model::Bearing::ball_inertia},
    {"cage_mass", &model::Bearing::cage_mass},
    {"cage_inertia", &model::Bearing::cage_inertia},
};

constexpr std::uint64_t most_copies = 100000;

Uncertain read_uncertain(const Value& value, Sign sign) {
  if (value.kind != Value::Kind::table) return {value.number(sign), 0};
  value.allow({"value", "sigma"});
  const Value* sigma = value.find("sigma");
  return {value.at("value").number(sign), sigma != nullptr ? sigma->number(Sign::nonnegative) : 0};
}

std::string write_uncertain(const Uncertain& number) {
  if (number.sigma == 0) return fmt::to_string(number.value);
  return fmt::format("{{ value = {}, sigma = {} }}", number.value, number.sigma);
}

template <class Owner>
Owner read_fields(const Value& table, const std::vector<Field<Owner>>& fields,
                  std::vector<std::string_view> keys = {}) {
  for (const auto& field : fields) keys.push_back(field.key);
  table.allow(keys);
  Owner owner;
  for (const auto& field : fields) {
    if (field.required || table.find(field.key) != nullptr) {
      owner.*field.member = read_uncertain(table.at(field.key), field.sign);
    }
  }
  return owner;
}

template <class Owner>
std::string write_fields(const Owner& owner, const std::vector<Field<Owner>>& fields) {
  return write_each(fields, [&](const Field<Owner>& field) {
    return fmt::format("{} = {}", field.key, write_uncertain(owner.*field.member));
  });
}

/// A link or a joint, which users count from 1. One link need not say.
int read_position(const Value& table, std::string_view key, int links) {
  if (model::linkage(links).has_omega0 && table.find(key) == nullptr) return 0;
  return static_cast<int>(table.at(key).whole(1, links)) - 1;
}

model::Part read_part(const Value& table, int links) {
  model::Part part = read_fields(table, part_fields, {"name", "link", "count"});
  part.link = read_position(table, "link", links);
  if (const Value* name = table.find("name")) part.name = name->text();
  if (const Value* count = table.find("count")) part.count = count->whole(0, most_copies);
  return part;
}

model::Bearing read_bearing(const Value& table, int links) {
  model::Bearing bearing =
      read_fields(table, bearing_fields, {"name", "joint", "balls", "inner_race_on_link"});
  bearing.joint = read_position(table, "joint", links);
  bearing.balls = table.at("balls").whole(1, most_copies);
  if (const Value* name = table.find("name")) bearing.name = name->text();
  if (const Value* on = table.find("inner_race_on_link")) {
    bearing.inner_race_on_link = on->boolean();
  }
  return bearing;
}

std::vector<model::Link> read_links(const Value& rig, std::size_t count) {
  std::vector<model::Link> links(count);
  for (const LinkField& field : link_fields) {
    const Value* value = rig.find(field.key);
    if (value == nullptr) continue;
    const std::vector<Value> numbers = value->items();
    if (numbers.size() != count) {
      value->refuse(count == 2 ? "two links take a pair, [upper, lower]"
                               : "one link takes one number; for two, set kind = \"double\"");
    }
    for (std::size_t k = 0; k < count; ++k) {
      links[k].*field.member = read_uncertain(numbers[k], field.sign);
    }
  }
  return links;
}

void refuse_both(const Value& rig, std::string_view key,
                 const std::vector<std::string_view>& rivals) {
  for (const std::string_view rival : rivals) {
    if (rig.find(key) != nullptr && rig.find(rival) != nullptr) {
      rig.at(rival).refuse(fmt::format("cannot stand beside '{}': give one of the two", key));
    }
  }
}

/// Catches grams, millimetres, and an inertia about the centre of mass under the wrong key.
void check_totals(const Value& table, const std::vector<model::Link>& links) {
  constexpr double rounding = 0.98;
  if (model::linkage(static_cast<int>(links.size())).has_omega0 && links[0].com &&
      links[0].com->value <= 0) {
    table.at("com").refuse("must be above 0");
  }
  for (const model::Link& link : links) {
    if (!link.inertia || !link.mass || !(link.com || link.length)) continue;
    const double com = link.com ? link.com->value : link.length->value / 2;
    const double least = link.mass->value * com * com;
    if (link.inertia->value >= rounding * least) continue;
    table.at("inertia").refuse(
        fmt::format("about the pivot it is at least mass × com² = {:.4g} kg m²; check the units, "
                    "or call it inertia_com if it is about the centre of mass",
                    least));
  }
}

}  // namespace

model::Rig read_build(const Value& rig, int links, std::vector<std::string_view> other_keys) {
  for (const LinkField& field : link_fields) other_keys.push_back(field.key);
  other_keys.insert(other_keys.end(), {"name", "gravity", "shape", "rod", "parts", "bearings"});
  rig.allow(other_keys);
  refuse_both(rig, "inertia", {"inertia_com"});
  refuse_both(rig, "rod", {"mass", "com", "inertia", "inertia_com", "parts", "bearings"});
  refuse_both(rig, "shape", {"com", "inertia", "inertia_com", "rod", "parts"});
  refuse_both(rig, "parts", {"mass", "com", "inertia", "inertia_com"});

  model::Rig build{.links = read_links(rig, links)};
  check_totals(rig, build.links);
  if (const Value* name = rig.find("name")) build.name = name->text();
  if (const Value* gravity = rig.find("gravity")) {
    build.gravity = read_uncertain(*gravity, Sign::positive);
  }
  if (const Value* shape = rig.find("shape")) {
    if (!model::linkage(links).has_omega0) shape->refuse("a shape is one link");
    build.shape = shape->choice({"bob", "rod"}) == 0 ? model::Shape::bob : model::Shape::rod;
  }
  if (const Value* rod = rig.find("rod")) {
    if (!model::linkage(links).has_omega0) rod->refuse("a rod is one link");
    build.rod = read_fields(*rod, rod_fields);
  }
  if (const Value* parts = rig.find("parts")) {
    for (const Value& part : parts->items()) build.parts.push_back(read_part(part, links));
  }
  if (const Value* bearings = rig.find("bearings")) {
    if (build.parts.empty()) bearings->refuse("bearings belong to a rig that is given as parts");
    for (const Value& one : bearings->items()) build.bearings.push_back(read_bearing(one, links));
  }
  return build;
}

std::string write_build(const model::Rig& rig) {
  std::string text = write_key("name", quote(rig.name));
  if (rig.shape != model::Shape::none)
    text += write_key("shape", quote(rig.shape == model::Shape::bob ? "bob" : "rod"));
  for (const LinkField& field : link_fields) {
    std::vector<Uncertain> numbers;
    for (const model::Link& link : rig.links) {
      if (link.*field.member) numbers.push_back(*(link.*field.member));
    }
    text += write_key(field.key, write_one_or_list(numbers, write_uncertain));
  }
  text += write_key("gravity", write_uncertain(rig.gravity));
  if (rig.rod) text += write_key("rod", "{ " + write_fields(*rig.rod, rod_fields) + " }");
  std::string parts, bearings;
  for (const model::Part& part : rig.parts) {
    parts += fmt::format("  {{ name = {}, link = {}, count = {}, {} }},\n", quote(part.name),
                         part.link + 1, part.count, write_fields(part, part_fields));
  }
  for (const model::Bearing& bearing : rig.bearings) {
    bearings +=
        fmt::format("  {{ name = {}, joint = {}, inner_race_on_link = {}, balls = {}, {} }},\n",
                    quote(bearing.name), bearing.joint + 1, bearing.inner_race_on_link,
                    bearing.balls, write_fields(bearing, bearing_fields));
  }
  if (!parts.empty()) text += write_key("parts", "[\n" + parts + "]");
  if (!bearings.empty()) text += write_key("bearings", "[\n" + bearings + "]");
  return text;
}

}  // namespace pendula::study

#include <gtest/gtest.h>

#include "model/family.hpp"
namespace pendula::model {
namespace {

/// The names, each with a star if the friction is in proportion to it.
std::string frictions_of(Definition definition) {
  definition.declared = {"a", "b", "c", "d"};
  std::string names;
  for (const auto& [name, proportional] : friction_parameters(*family_of(std::move(definition))))
    names += name + (proportional ? "*" : "");
  return names;
}

std::string frictions_in_term(const std::string& text) {
  return frictions_of({.terms = {{"term", text}}});
}

TEST(FrictionParameters, AreThoseThatHoldALinkAtRest) {
  EXPECT_EQ(frictions_in_term("a * rate + b * rate * abs(rate) + c * sign(rate)"), "c*");
  EXPECT_EQ(frictions_in_term("(a + b * rate^2 + c * cos(phi)) * sign(rate)"), "ac");
  EXPECT_EQ(frictions_in_term("a * (1 + b * exp(-(rate / c)^2)) * sign(rate)"), "a*b");
}

TEST(SingularParameters, DivideOrAreSquaredOrAreExponents) {
  const auto singular_in = [](const std::string& text) {
    return family_of({.declared = {"a", "b", "c"}, .terms = {{"term", text}}})->singular;
  };
  EXPECT_EQ(singular_in("a * exp(-((phi - b) / c)^2)"), std::vector({false, false, true}));
  EXPECT_EQ(singular_in("a^2 * phi + rate / b + tanh(rate / c)"), std::vector({true, true, true}));
  EXPECT_EQ(singular_in("a * rate / sqrt(1 + (rate / b)^2) + sin(c)"),
            std::vector({false, true, false}));
  EXPECT_EQ(singular_in("a * abs(rate)^b + max(c - phi, 0)"), std::vector({false, true, false}));
}

TEST(FrictionParameters, AreNoOtherFactorsOfASwitch) {
  EXPECT_EQ(frictions_in_term("a * abs(rate)^b * sign(rate)"), "");
  EXPECT_EQ(frictions_in_term("a * sign(sin(b * t)) + c * max(phi - d, 0)"), "");
  EXPECT_EQ(frictions_in_term("-a * sign(rate)"), "");
}

TEST(FrictionParameters, LeaveOutTheMassesThatTheFrictionActsOn) {
  EXPECT_EQ(frictions_of({.coordinates = {"x", "y"},
                          .lagrangian = {"lagrangian", "a * x_dot^2 + y_dot^2 - b * (x - y)^2"},
                          .dry = {{"x", "c"}, {"y", "d * b"}}}),
            "c*d*");
}

}  // namespace
}  // namespace pendula::model

#include <gtest/gtest.h>

#include "problem/variations.hpp"
#include "support/errors.hpp"
#include "support/pendulums.hpp"

namespace pendula::problem {
namespace {

Spec rod_spec(std::vector<std::string> damping, Settings settings = {}) {
  Spec spec = test::spec_for(test::rod_rig(), std::move(damping));
  spec.runs = {{"a", 0, {.time = {0, 1}, .value = {{1, 0}}}}};
  spec.settings = std::move(settings);
  return spec;
}

double derived_value(const Problem& problem, const std::string& name) {
  const std::vector<Derived> all = problem.derived(problem.values());
  const auto found = std::ranges::find(all, name, &Derived::name);
  return found == all.end() ? std::nan("") : found->value;
}

TEST(Parameters, CoefficientsPerUnitLengthGiveThePublishedAlphas) {
  Spec spec = rod_spec({"viscous", "quadratic", "added_inertia"},
                       {{"c1_hat", {5.118e-3}}, {"c2_hat", {1.347e-3}}, {"ca_hat", {1.113e-3}}});
  spec.sharing = Sharing::per_unit_length;
  const Problem problem(spec);
  EXPECT_NEAR(derived_value(problem, "alpha1"), 0.005433, 1e-6);
  EXPECT_NEAR(derived_value(problem, "alpha2"), 0.001159, 1e-6);
  EXPECT_NEAR(derived_value(problem, "alpha_a"), 0.012767, 1e-6);
  EXPECT_NEAR(derived_value(problem, "c1"), 5.118e-3 * 1e-3 / 3, 1e-15);
}

TEST(Parameters, ARodAtAnotherLengthIsThatOtherRod) {
  Spec cut = rod_spec({"viscous", "coulomb"}, {{"c1_hat", {5e-3}}, {"c_c", {1e-5}}});
  cut.sharing = Sharing::per_unit_length;
  Spec other = cut;
  other.rigs[0].build = test::rod_rig(0.25);
  const Problem a(cut);
  const Problem b(other);
  const auto found = a.mechanics(test::point_with(a, {{"length", 0.25}}), 0).coefficients;
  const auto expected = b.mechanics(b.values(), 0).coefficients;
  for (std::size_t i = 0; i < found.size(); ++i) EXPECT_NEAR(found[i], expected[i], 1e-12);
}

TEST(Parameters, Omega0IsFittedUnlessAddedInertiaIsATerm) {
  EXPECT_FALSE(Problem(rod_spec({"viscous"})).parameters()[0].fixed);
  EXPECT_TRUE(Problem(rod_spec({"added_inertia"})).parameters()[0].fixed);
}

TEST(Parameters, ARigsOwnSettingOverridesTheStudysInAnyForm) {
  Spec spec = rod_spec({"viscous"}, {{"alpha1", {0.5}}});
  spec.rigs[0].settings["c1"] = {.value = 1e-6, .fixed = true};
  const Problem problem(spec);
  EXPECT_TRUE(problem.find("alpha1").empty());
  EXPECT_EQ(problem.values()[problem.find("c1").at(0)], 1e-6);
}

TEST(Parameters, SettingsThatCannotHoldAreRefusedByName) {
  const auto refused = [](const Spec& spec, std::initializer_list<std::string_view> words) {
    return test::refuses([&] { return Problem(spec); }, words);
  };
  EXPECT_TRUE(
      refused(rod_spec({"viscous"}, {{"alpha1", {.min = 2, .max = 1}}}), {"alpha1", "reversed"}));
  EXPECT_TRUE(refused(rod_spec({"viscous"}, {{"alpha1", {-1}}}), {"alpha1", "outside"}));
  EXPECT_TRUE(
      refused(rod_spec({"viscous"}, {{"alpha1", {.fixed = true}}}), {"alpha1", "no value"}));
  EXPECT_TRUE(refused(rod_spec({"viscous"}, {{"alpha1", {1}}, {"c1", {1}}}), {"alpha1", "c1"}));
  EXPECT_TRUE(refused(rod_spec({"bearing"}), {"bearing", "one link"}));
  EXPECT_TRUE(refused(rod_spec({"viscous"}, {{"omega0", {0}}}), {"omega0", "above 0"}));
  Spec endless = rod_spec({"viscous"});
  endless.solver = {integrate::Solver::euler, 0, 1e-12};
  EXPECT_TRUE(refused(endless, {"step", "too short"}));
  Spec unknown = rod_spec({"added_inertia"});
  unknown.rigs[0].build = {.name = "bare"};
  EXPECT_TRUE(refused(unknown, {"added_inertia", "omega0", "bare"}));
  unknown.damping = {"viscous"};
  unknown.settings["c1"] = {1};
  EXPECT_TRUE(refused(unknown, {"c1", "inertia"}));
}

TEST(Split, EachSharingGivesItsOwnSetsOfCoefficients) {
  Spec spec = rod_spec({"viscous"});
  spec.rigs.push_back({test::rod_rig(0.2)});
  spec.runs.push_back({"b", 1, spec.runs[0].data});
  spec.runs.push_back({"c", 1, spec.runs[0].data});
  const auto names = [&](Sharing sharing) {
    spec.sharing = sharing;
    std::string all;
    for (const Spec& part : split(spec))
      all += part.name + ":" + std::to_string(part.runs.size()) + " ";
    return all;
  };
  EXPECT_EQ(names(Sharing::per_rig), "rod100:1 rod200:2 ");
  EXPECT_EQ(names(Sharing::per_run), "a:1 b:1 c:1 ");
  EXPECT_EQ(names(Sharing::per_unit_length), "overall:3 ");
}

TEST(Transfer, ACoefficientKeepsItsMeaningInAnotherForm) {
  const Problem from(rod_spec({"viscous"}, {{"alpha1", {0.01}}}));
  const Problem to(with_setting(from.spec(), "c1", {}));
  EXPECT_NEAR(transfer(from, from.values(), to)[to.find("c1").at(0)], derived_value(from, "c1"),
              1e-18);
}

}  // namespace
}  // namespace pendula::problem

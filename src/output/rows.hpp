// What the terminal, the JSON and the CSV all say of fits.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "store/result.hpp"

namespace pendula::output {

/// "ok", "failed", or "not_converged" for a fit that keeps its numbers all the same.
std::string status_of(const analysis::FitReport& fit);

/// Why a fit failed; empty if it did not.
std::string message_of(const analysis::FitReport& fit);

/// The parameter's name, or `parameter_noise` where a user gave it that of another column.
std::string column_for(const analysis::Estimate& estimate, const analysis::FitReport& fit);

/// A row for each fit and each failure: name, status, each parameter and its sigma, the errors, the
/// measures, a comparison's columns, and the message.
problem::Table fit_rows(const store::Result& result);

/// "angle is within 1e-06 rad of CVODE's", or the same of a written model's outputs.
std::string agreement_with_cvode(const problem::Spec& spec, double error);

/// The numbers of a two-link rig that the joints' loads need, beside the fitted ones.
std::vector<problem::Measure> load_constants(const problem::Spec& spec);

/// What a user needs to take a fit of two links into a simulator of their own.
inline constexpr std::array<std::string_view, 9> two_link_conventions{
    "Angles are absolute, anticlockwise from hanging straight down; d = phi1 - phi2.",
    "A phi1'' + C cos(d) phi2'' + C sin(d) phi2'^2 + G1 sin(phi1) = -M1 + M2 - D1",
    "B phi2'' + C cos(d) phi1'' - C sin(d) phi1'^2 + G2 sin(phi2) = -M2 - D2",
    "The joints turn at w1 = phi1' and w2 = phi2' - phi1', and stick when they can.",
    "Mk = viscous wk + quadratic wk |wk| + (coulomb + bearing Nk) sgn(wk)",
    "Dk = air phik'",
    "The joints' loads, with uk = (phik'' + i phik'^2) exp(i phik), are",
    "N1 = |i (m1 + m2) g + (G1 u1 + G2 u2) / g|",
    "N2 = m2 |i g + l1 u1 + d2 u2|"};

}  // namespace pendula::output

// Carries a spread of the parameters over to the quantities that depend on them.
#include <algorithm>
#include <cmath>

#include "analysis/uncertainty/spread.hpp"

namespace pendula::analysis {

using problem::Point;

Eigen::MatrixXd changes(const Point& point, const Moves& moves, const Quantities& quantities) {
  constexpr double relative_step = 1e-6;
  constexpr double least_size = 1e-4;  // of a parameter that is zero
  const std::vector<double> base = quantities(point);
  Eigen::MatrixXd all = Eigen::MatrixXd::Zero(std::ssize(base), std::ssize(moves));
  for (Eigen::Index k = 0; k < all.cols(); ++k) {
    double largest = 0;
    for (std::size_t i = 0; i < point.size(); ++i) {
      largest = std::max(largest, std::abs(moves[k][i]) / std::max(std::abs(point[i]), least_size));
    }
    if (largest == 0) continue;
    const double share = std::min(1.0, relative_step / largest);
    Point moved = point;
    for (std::size_t i = 0; i < point.size(); ++i) moved[i] += share * moves[k][i];
    const std::vector<double> there = quantities(moved);
    for (Eigen::Index q = 0; q < all.rows(); ++q) {
      // What a parameter cancels out of still changes in its last bits.
      const double change = there[q] - base[q];
      all(q, k) = std::abs(change) <= 1e-14 * std::abs(base[q]) ? 0 : change / share;
    }
  }
  return all;
}

std::vector<double> sigmas(const Point& point, const Spread& spread, const Quantities& quantities) {
  const auto squares = [&](const Moves& moves) -> Eigen::MatrixXd {
    return changes(point, moves, quantities).cwiseAbs2();
  };
  const Eigen::VectorXd white = squares(spread.white).rowwise().sum();
  // By central differences, since these moves are long, and a product of parameters curves.
  const Quantities mirrored = [&](const Point& moved) {
    return quantities(
        tabulated(point.size(), [&](std::size_t i) { return 2 * point[i] - moved[i]; }));
  };
  const Eigen::VectorXd unseen =
      (changes(point, spread.unseen, quantities) - changes(point, spread.unseen, mirrored))
          .rowwise()
          .squaredNorm() /
      4;
  const Eigen::VectorXd blocks = squares(spread.blocks).rowwise().sum();
  const Eigen::VectorXd between = squares(spread.between).rowwise().sum();
  const Eigen::VectorXd further = squares(spread.further).rowwise().sum();
  const Eigen::MatrixXd floors = squares(spread.floors);
  return tabulated(white.size(), [&](Eigen::Index q) {
    const double of_units = white[q] + (between[q] - white[q]) * std::pow(spread.between_factor, 2);
    double variance = std::max({white[q], blocks[q], of_units});
    for (const double floor : floors.row(q)) variance = std::max(variance, floor);
    variance += further[q];
    return unseen[q] > white[q] ? HUGE_VAL : std::sqrt(variance);
  });
}

}  // namespace pendula::analysis

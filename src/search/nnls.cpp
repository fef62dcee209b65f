#include "search/nnls.hpp"

#include "search/box.hpp"

namespace pendula::search {

Eigen::VectorXd nonnegative_least_squares(const Eigen::MatrixXd& a, const Eigen::VectorXd& b) {
  const Eigen::Index n = a.cols();
  return minimise_in_box(a.transpose().lazyProduct(a), -a.transpose().lazyProduct(b),
                         Eigen::VectorXd::Zero(n),
                         Eigen::VectorXd::Constant(n, std::numeric_limits<double>::infinity()));
}

}  // namespace pendula::search

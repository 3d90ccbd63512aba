// A program that has X11's and windows.h's macros, and passes Eigen's slices.

#include <iostream>
#include <vector>

// NOLINTBEGIN: these are other people's macros
#define Status int
#define Success 0
#define Complex 0
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
// NOLINTEND

#include <conjugate/conjugate.hpp>

#include "expect.hpp"

int main() {
  using namespace conjugate;
  using Eigen::seq;
  const Status own = min(Success, max(Complex, 1));
  EXPECT(own == 0);
  EXPECT(!Model(Beta{1, 1}, likelihood::Bernoulli{}).try_observe(2));

  const Eigen::MatrixXd x = Eigen::MatrixXd::Random(600, 6);
  const auto columns = x(seq(0, 299), seq(0, 5, 2));
  const auto column = x(seq(0, 599, 2), 1);
  const auto row = x(3, seq(0, 5, 2));
  const NormalInverseWishart prior{Eigen::Vector3d::Zero(), 1,
                                   InverseWishart{5, Scale{Eigen::Matrix3d::Identity()}}};
  EXPECT(update(prior, columns) == update(prior, columns.eval()));
  EXPECT(update(prior, row) == update(prior, row.eval()));
  EXPECT(prior.mean_marginal().log_pdf(row) == prior.mean_marginal().log_pdf(row.eval()));
  EXPECT(least_squares(RegressionData{columns, column}) ==
         least_squares(RegressionData{columns.eval(), column.eval()}));
  const NormalInverseGamma level{0, 1, InverseGamma{1, Scale{1}}};
  EXPECT(update(level, column) == update(level, column.eval()));
}

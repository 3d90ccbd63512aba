#include <conjugate/conjugate.hpp>

#include "kernels/tables.hpp"
#include "likelihoods/laws.hpp"

using namespace conjugate;
using laws::check_pair;

TEST_CASE("Pairs of vectors obey the laws") {
  const Eigen::VectorXd mean{{1, -2, 3}};
  const Eigen::MatrixXd noise{{1, 0.2, 0}, {0.2, 3, -1}, {0, -1, 2}};
  check_pair(MultivariateNormal{mean, Covariance{spread()}},
             likelihood::MultivariateNormalKnownCovariance{Covariance{noise}},
             [&](const auto& mu) { return MultivariateNormal{mu, Covariance{noise}}; });
  check_pair(Wishart{6, Scale{spread()}}, likelihood::MultivariateNormalKnownMean{mean},
             [&](const auto& precision) { return MultivariateNormal{mean, Precision{precision}}; });
  check_pair(
      InverseWishart{6, Scale{spread()}}, likelihood::MultivariateNormalKnownMean{mean},
      [&](const auto& covariance) { return MultivariateNormal{mean, Covariance{covariance}}; });
  check_pair(NormalInverseWishart{mean, 2, InverseWishart{6, Scale{spread()}}},
             likelihood::MultivariateNormal{}, [](const auto& both) {
               return MultivariateNormal{both.mean, Covariance{both.covariance}};
             });
  check_pair(
      NormalWishart{mean, 2, Wishart{6, Scale{spread()}}}, likelihood::MultivariateNormal{},
      [](const auto& both) { return MultivariateNormal{both.mean, Precision{both.precision}}; });
}

TEST_CASE("Regressions obey the laws") {
  const Eigen::VectorXd mean{{1, -2, 3}};
  const Eigen::VectorXd row{{1, 0.5, -2}};
  const laws::Options at_one_row{.can_estimate = false};
  check_pair(
      MultivariateNormal{mean, Covariance{spread()}},
      likelihood::LinearKnownVariance{row, Variance{2}},
      [&](const auto& beta) { return Normal{row.dot(beta), Variance{2}}; }, at_one_row);
  check_pair(
      MultivariateNormalInverseGamma{mean, Covariance{spread()}, InverseGamma{3, Scale{2}}},
      likelihood::Linear{row},
      [&](const auto& both) { return Normal{row.dot(both.coefficients), Variance{both.variance}}; },
      at_one_row);
  const Eigen::MatrixXd location{{1, 0}, {-1, 2}, {0, 3}};
  const InverseWishart noise{5, Scale{Eigen::MatrixXd{{2, 1}, {1, 3}}}};
  check_pair(
      MatrixNormalInverseWishart{location, Covariance{spread()}, noise},
      likelihood::MultivariateLinear{row},
      [&](const auto& both) {
        const Eigen::VectorXd centre = both.coefficients.transpose().lazyProduct(row);
        return MultivariateNormal{centre, Covariance{both.covariance}};
      },
      at_one_row);
}

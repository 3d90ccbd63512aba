// Polynomials of several degrees follow one stream, a point at a time. The evidence picks among
// them: it prefers a simple curve until the data has earned a more supple one.
//
//     y ~ Normal(β′(1, x, x², …), σ²),   β | σ² ~ Normal(0, 25σ² I),   σ² ~ InverseGamma(1, 0.25)

#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "plot.hpp"

using namespace conjugate;

namespace {

using Regression = Model<MultivariateNormalInverseGamma<>, likelihood::Linear<>>;

/// 1, x, x² and so on.
Eigen::VectorXd powers(double x, Eigen::Index size) {
  Eigen::VectorXd row = Eigen::VectorXd::Ones(size);
  for (Eigen::Index j = 1; j < size; ++j) {
    row[j] = row[j - 1] * x;
  }
  return row;
}

Regression polynomial(Eigen::Index degree) {
  const MultivariateNormalInverseGamma prior{
      Eigen::VectorXd::Zero(degree + 1),
      Covariance{25 * Eigen::MatrixXd::Identity(degree + 1, degree + 1)},
      InverseGamma{1, Scale{0.25}}};
  return {prior, likelihood::Linear{}};
}

const Regression& most_probable(const std::vector<Regression>& models) {
  return *std::ranges::max_element(models, {}, &Regression::log_evidence);
}

}  // namespace

int main() {
  const auto truth = [](double x) -> double { return 1 + x * (0.5 + x * (0.3 - 0.25 * x)); };
  std::vector models{polynomial(0), polynomial(1), polynomial(2),
                     polynomial(3), polynomial(4), polynomial(5)};
  std::mt19937_64 rng{1};
  Curve seen{.title = "data", .mark = Mark::dots};

  std::printf("The truth is a cubic. The log evidence of each degree, from 0 to 5:\n\n");
  for (int count = 1; count <= 80; ++count) {
    const double x = Uniform{-2, 2}.sample(rng);
    const double y = Normal{truth(x), StdDev{0.5}}.sample(rng);
    seen.add(x, y);
    for (Regression& model : models) {
      model.observe(RegressionData{powers(x, model.prior().size()), y});
    }
    if (count == 5 || count % 20 == 0) {
      std::printf("%3d points", count);
      for (const Regression& model : models) {
        std::printf(" %8.1f%c", model.log_evidence(), &model == &most_probable(models) ? '*' : ' ');
      }
      std::printf("\n");
    }
  }

  const auto fit = most_probable(models).posterior();
  const auto at = [&](double x) -> StudentT<> {
    return predictive(fit, likelihood::Linear{powers(x, fit.size())});
  };
  plot({.file = "regression.svg",
        .title = "Where the next point will fall",
        .x_label = "x",
        .y_label = "y"},
       {trace("95% interval", -2.5, 2.5,
              [&](double x) -> Interval<double> { return credible_interval(at(x), 0.95); }),
        trace("median", -2.5, 2.5, [&](double x) -> double { return at(x).location(); }), seen});
}

// Two kinds of eruption of a geyser, told apart by the variational mixture of
// variational_mixture.hpp.
//
//     shares ~ Dirichlet,   each kind's (μ, Σ) ~ NormalInverseWishart,   a point ~ Normal(μ, Σ)
//
// Usage: variational_mixture [CSV_FILE]    After a header, each line is "duration,waiting time".

#include <cstdio>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "arguments.hpp"
#include "plot.hpp"
#include "variational_mixture.hpp"

using namespace conjugate;
using Eigen::Matrix2d;
using Eigen::Vector2d;
using Points = VariationalMixture::Points;

namespace {

Points generated() {
  const MultivariateNormal brief{Vector2d{2, 54}, Covariance{Matrix2d{{0.07, 0.4}, {0.4, 34}}}};
  const MultivariateNormal lasting{Vector2d{4.3, 80}, Covariance{Matrix2d{{0.17, 0.9}, {0.9, 36}}}};
  std::mt19937_64 rng{1};
  Points points(300, 2);
  for (Eigen::Index i = 0; i < points.rows(); ++i) {
    points.row(i) = (i % 3 == 0 ? brief : lasting).sample(rng);
  }
  return points;
}

Points from_file(const char* path) {
  const std::vector<double> values = read_pairs(path);
  return Eigen::Matrix2Xd::Map(values.data(), 2, std::ssize(values) / 2).transpose();
}

}  // namespace

int main(int argc, char** argv) try {
  const Points points = argc > 1 ? from_file(argv[1]) : generated();
  const NormalInverseWishart prior{Vector2d{3.5, 70}, 0.1,
                                   InverseWishart{4, Scale{Matrix2d{{1, 0}, {0, 100}}}}};

  // The labels start from a rule of thumb.
  Eigen::MatrixXd r(points.rows(), 2);
  r.col(1) = (points.col(1).array() > 70).cast<double>();
  r.col(0) = 1 - r.col(1).array();

  std::printf("step  evidence lower bound\n");
  VariationalMixture q = VariationalMixture::fit(prior, points, r);
  double gain = 1;
  for (int step = 0; gain > 1e-9; ++step) {
    std::printf("%4d  %.8f\n", step, q.bound);
    const double before = q.bound;
    r = q.responsibilities(points);
    q = VariationalMixture::fit(prior, points, r);
    gain = q.bound - before;
  }

  std::printf("\nshare  duration  waiting time\n");
  for (Eigen::Index k = 0; const VariationalMixture::Component& component : q.components) {
    std::printf("%5.3f  %8.3f  %12.3f\n", q.shares.mean()[k++], component.location()[0],
                component.location()[1]);
  }
  std::vector<Curve> kinds{{.title = "brief", .mark = Mark::dots},
                           {.title = "lasting", .mark = Mark::dots}};
  for (Eigen::Index i = 0; i < points.rows(); ++i) {
    kinds[r(i, 1) > 0.5 ? 1 : 0].add(points(i, 0), points(i, 1));
  }
  plot({.file = "variational_mixture.svg",
        .title = "Eruptions, by their likelier kind",
        .x_label = "duration, in minutes",
        .y_label = "waiting time, in minutes"},
       kinds);
} catch (const std::exception& error) {
  return failure("variational_mixture", error);
}

// Two kinds of eruption of a geyser, told apart by the variational mixture of
// variational_mixture.hpp.
// Usage: variational_mixture [CSV_FILE]    After a header, each line is "duration,waiting time".

#include <cstdio>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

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

/// No points, unless every line is two numbers.
Points read_points(const char* path) {
  std::ifstream file{path};
  std::string header;
  std::getline(file, header);
  std::vector<double> values;
  Vector2d point;
  for (char comma = 0; !(file >> std::ws).eof();) {
    if (!(file >> point.x() >> comma >> point.y()) || comma != ',') {
      return {};
    }
    values.insert(values.end(), point.begin(), point.end());
  }
  return Eigen::Matrix2Xd::Map(values.data(), 2, std::ssize(values) / 2).transpose();
}

}  // namespace

int main(int argc, char** argv) {
  const Points points = argc > 1 ? read_points(argv[1]) : generated();
  if (points.rows() == 0) {
    std::puts("The file needs a header, and then lines such as 3.6,79");
    return 1;
  }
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
  std::vector<Curve> kinds{{.title = "brief", .dots = true}, {.title = "lasting", .dots = true}};
  for (Eigen::Index i = 0; i < points.rows(); ++i) {
    kinds[r(i, 1) > 0.5 ? 1 : 0].points.emplace_back(points(i, 0), points(i, 1));
  }
  plot({.file = "variational_mixture.svg",
        .title = "Waiting time, by the likelier kind",
        .x_label = "duration"},
       kinds);
}

// Clustering with no number of clusters given: a Dirichlet process mixture of normals, by collapsed
// Gibbs sampling (Neal 2000, algorithm 3). A cluster is a Model, so its mean and its covariance are
// integrated out, and only the labels are drawn.

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <iterator>
#include <list>
#include <random>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "plot.hpp"

using namespace conjugate;
using Eigen::Matrix2d;
using Eigen::Vector2d;

namespace {

using Cluster = Model<NormalInverseWishart<double, 2>, likelihood::MultivariateNormal<2>>;
using Label = std::list<Cluster>::iterator;

std::vector<Vector2d> three_clouds(std::mt19937_64& rng) {
  const std::vector clouds{
      MultivariateNormal{Vector2d{-4, 0}, Covariance{Matrix2d{{1, 0.8}, {0.8, 1}}}},
      MultivariateNormal{Vector2d{3, 3}, Covariance{Matrix2d{{1.5, 0}, {0, 0.3}}}},
      MultivariateNormal{Vector2d{2, -3}, Covariance{Matrix2d{{0.5, -0.3}, {-0.3, 1}}}}};
  std::vector<Vector2d> points(150);
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = clouds[i % clouds.size()].sample(rng);
  }
  return points;
}

/// A point joins a cluster in proportion to its size times its predictive density. An empty one is
/// always on offer, with a size of `concentration`.
Label seat(const Vector2d& point, std::list<Cluster>& clusters, const Cluster& empty,
           std::mt19937_64& rng) {
  constexpr double concentration = 0.2;
  std::vector<double> log_weights;
  log_weights.reserve(clusters.size() + 1);
  for (const Cluster& cluster : clusters) {
    log_weights.push_back(std::log(cluster.summary().count()) + cluster.log_predictive(point));
  }
  log_weights.push_back(std::log(concentration) + empty.log_predictive(point));

  auto label = std::next(clusters.begin(), sample_from_log_weights(log_weights, rng));
  if (label == clusters.end()) {
    label = clusters.insert(label, empty);
  }
  label->observe(point);
  return label;
}

}  // namespace

int main() {
  std::mt19937_64 rng{1};
  const std::vector<Vector2d> points = three_clouds(rng);
  const NormalInverseWishart prior{Vector2d::Zero(), 0.05,
                                   InverseWishart{4, Scale{Matrix2d::Identity()}}};
  const Cluster empty{prior, likelihood::MultivariateNormal<2>{}};

  std::list clusters{empty};
  clusters.front().observe(points);
  std::vector<Label> labels(points.size(), clusters.begin());

  std::printf("150 points from three clouds start in one cluster.\n\nsweep  sizes\n");
  for (int sweep = 1; sweep <= 200; ++sweep) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      labels[i]->forget(points[i]);
      if (labels[i]->summary().count() == 0) {
        clusters.erase(labels[i]);
      }
      labels[i] = seat(points[i], clusters, empty, rng);
    }
    if (sweep == 1 || sweep == 10 || sweep % 50 == 0) {
      std::printf("%5d ", sweep);
      for (const Cluster& cluster : clusters) {
        std::printf(" %g", cluster.summary().count());
      }
      std::printf("\n");
    }
  }

  std::vector<Curve> groups;
  groups.reserve(clusters.size());
  while (groups.size() < clusters.size()) {
    groups.push_back({.title = "cluster " + std::to_string(groups.size()), .dots = true});
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    groups[static_cast<std::size_t>(std::distance(clusters.begin(), labels[i]))]
        .points.emplace_back(points[i].x(), points[i].y());
  }
  plot({.file = "clustering.svg", .title = "The last draw of the labels", .x_label = "x"}, groups);
}

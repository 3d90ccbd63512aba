// Clustering with no number of clusters given: a Dirichlet process mixture of normals. Each
// cluster's mean and covariance are integrated out, so the sampler draws only the labels.
//
//     labels ~ Chinese restaurant process,   each cluster's (μ, Σ) ~ NormalInverseWishart
//     point ~ MultivariateNormal(μ, Σ) of its cluster

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "plot.hpp"

using namespace conjugate;
using Eigen::Matrix2d;
using Eigen::Vector2d;

namespace {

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

}  // namespace

int main() {
  std::mt19937_64 rng{1};
  const std::vector<Vector2d> points = three_clouds(rng);

  // A cluster has about unit variance, and its mean may lie several times as far from the origin.
  const NormalInverseWishart prior{Vector2d::Zero(), 0.05,
                                   InverseWishart{4, Scale{Matrix2d::Identity()}}};
  DirichletProcessMixture sampler{
      prior, likelihood::MultivariateNormal{}, points, {.concentration = 0.2}};
  const Partitions draws = sampler.run(rng, {.sweeps = 1000, .burn_in = 100});

  std::printf("150 points from three clouds start in one cluster.\n\nclusters  probability\n");
  const Categorical count = draws.cluster_count();
  for (std::int64_t k = 1; k < count.size(); ++k) {
    std::printf("%8d  %11.3f\n", static_cast<int>(k), count.pdf(k));
  }
  std::printf("\nPoints 0 and 3 are together with probability %.3f, and 0 and 1 with %.3f.\n",
              draws.prob_together(0, 3), draws.prob_together(0, 1));

  const std::vector<std::size_t> labels = draws.point_partition();
  std::vector<Curve> clusters;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (labels[i] == clusters.size()) {
      clusters.push_back({.title = "cluster " + std::to_string(labels[i]), .mark = Mark::dots});
    }
    clusters[labels[i]].add(points[i].x(), points[i].y());
  }
  plot({.file = "clustering.svg",
        .title = "The clusters that the sampler finds",
        .x_label = "x",
        .y_label = "y"},
       clusters);
}

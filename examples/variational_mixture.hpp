/// \file
/// A Gaussian mixture by mean-field variational inference (Bishop 2006, section 10.2). The
/// approximation is q(labels) q(shares, means, covariances), and each half is fitted in turn.
#pragma once

#include <vector>

#include <conjugate/conjugate.hpp>

struct VariationalMixture {
  using Component = conjugate::NormalInverseWishart<double, 2>;
  using Points = Eigen::Matrix<double, Eigen::Dynamic, 2>;
  static constexpr conjugate::likelihood::MultivariateNormal<2> normal{};

  conjugate::Dirichlet<> shares;
  std::vector<Component> components{};
  double bound = 0;  ///< The evidence lower bound, with every constant.

  /// Bayes' rule, with each point weighted by its responsibilities, which are a row of `r`.
  static VariationalMixture fit(const Component& prior, const Points& points,
                                const Eigen::MatrixXd& r) {
    const conjugate::Dirichlet even{Eigen::VectorXd{Eigen::VectorXd::Ones(r.cols())}};
    const Eigen::VectorXd counts = r.colwise().sum();
    VariationalMixture q{conjugate::Dirichlet{Eigen::VectorXd{even.alpha() + counts}}};
    const double entropy = -(r.array() * r.array().max(1e-300).log()).sum();
    q.bound = entropy + counts.dot(q.shares.mean_log()) - kl_divergence(q.shares, even);
    for (Eigen::Index k = 0; k < r.cols(); ++k) {
      const auto summary = summarize(normal, points, conjugate::Weights{r.col(k)});
      const Component& posterior = q.components.emplace_back(update(prior, summary));
      q.bound += expected_log_likelihood(posterior, summary) - kl_divergence(posterior, prior);
    }
    return q;
  }

  /// log r(i, k) = E[log share k] + E[log p(point i | component k)] + a constant.
  [[nodiscard]] Eigen::MatrixXd responsibilities(const Points& points) const {
    const Eigen::VectorXd log_shares = shares.mean_log();
    Eigen::MatrixXd r(points.rows(), shares.size());
    for (Eigen::Index i = 0; i < r.rows(); ++i) {
      Eigen::ArrayXd logs = log_shares;
      for (Eigen::Index k = 0; const Component& component : components) {
        logs[k++] += expected_log_likelihood(component, normal, points.row(i));
      }
      r.row(i) = (logs - logs.maxCoeff()).exp();
      r.row(i) /= r.row(i).sum();
    }
    return r;
  }
};

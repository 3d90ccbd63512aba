/// \file
/// The posterior of a Gaussian network under `BGe`: an independent regression for each variable.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/update.hpp>
#include <conjugate/likelihoods/multivariate/linear.hpp>
#include <conjugate/network/bge.hpp>
#include <conjugate/network/gaussian_network.hpp>

namespace conjugate {
namespace network {

/// The prior and the data's summaries are kept apart, so batches and shards give the posterior of
/// all their rows. A member that throws changes nothing.
template <std::floating_point Real = double>
class BasicGaussianPosterior {
  using Regression = MultivariateNormalInverseGamma<Real>;
  using Rows = Summary<likelihood::Linear<Regression::size_at_compile_time>, Real>;

 public:
  static constexpr std::string_view name = "GaussianPosterior";

  /// Before any data. The prior must then name every location.
  BasicGaussianPosterior(const BasicBGe<Real>& prior, Dag dag)
      : BasicGaussianPosterior{prior, std::move(dag), nullptr} {}

  /// After a first table, whose means are the locations that the prior does not name.
  BasicGaussianPosterior(const BasicBGe<Real>& prior, Dag dag, const BasicRealTable<Real>& table)
      : BasicGaussianPosterior{prior, std::move(dag), &table} {
    observe(table);
  }

  /// The table may have further columns, in any order.
  void observe(const BasicRealTable<Real>& table) {
    std::vector<Rows> sums = summaries();
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i].add(data_of(i, table));
    }
    summaries_ = std::move(sums);
  }

  /// Adds the data of a posterior with the same graph and prior, which is counted once.
  void merge(const BasicGaussianPosterior& other) {
    detail::refuse_if(dag_ != other.dag_ || !(prior() == other.prior()), name,
                      "posteriors with different priors or graphs cannot be merged; give every "
                      "shard the same location");
    std::vector<Rows> sums = summaries();
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] += other.summaries()[other.index(names()[i])];
    }
    summaries_ = std::move(sums);
  }

  /// The joint posterior of a variable's noise variance and its coefficients: the intercept, and
  /// then one for each of `dag().parents(variable)`.
  [[nodiscard]] Regression regression(std::string_view variable) const {
    return posterior_of(index(variable));
  }

  [[nodiscard]] StudentT<Real> intercept(std::string_view variable) const {
    return regression(variable).coefficient_marginal().marginal(0);
  }

  [[nodiscard]] StudentT<Real> coefficient(std::string_view variable,
                                           std::string_view parent) const {
    if (!dag_.has_arc(parent, variable)) {
      detail::refuse(name, detail::in_quotes(parent), " is not a parent of ",
                     detail::in_quotes(variable));
    }
    return regression(variable).coefficient_marginal().marginal(
        1 + detail::index_of(dag_.parents(variable), parent));
  }

  [[nodiscard]] InverseGamma<Real> variance(std::string_view variable) const {
    return regression(variable).variance_marginal();
  }

  /// The network of posterior means. Its queries leave out how uncertain those are.
  [[nodiscard]] BasicGaussianNetwork<Real> mean() const {
    return network_of([](const Regression& own) -> Regression::value_type { return own.mean(); });
  }

  /// A network whose parameters are one draw from the posterior.
  template <RandomGenerator Generator>
  [[nodiscard]] BasicGaussianNetwork<Real> sample(Generator& generator) const {
    return network_of(
        [&](const Regression& own) -> Regression::value_type { return own.sample(generator); });
  }

  /// Independent draws of the next row, from the posterior predictive.
  template <RandomGenerator Generator, std::integral Count>
  [[nodiscard]] BasicRealTable<Real> sample_rows(Generator& generator, Count rows) const {
    const std::int64_t count = detail::require_count(name, "the number of rows", rows);
    detail::require_table_size(name, static_cast<double>(count), names().size());
    detail::Matrix<Real> draws(count, dag_.size());
    for (const std::size_t i : detail::topological_order(detail::Access::parents(dag_))) {
      const Regression own = posterior_of(i);
      std::vector<Real> predictors{1};
      for (std::int64_t row = 0; row < count; ++row) {
        predictors.resize(1);
        for (const std::size_t parent : parents(i)) {
          predictors.push_back(draws(row, static_cast<std::ptrdiff_t>(parent)));
        }
        draws(row, static_cast<std::ptrdiff_t>(i)) =
            conjugate::predictive(own, likelihood::Linear{predictors}).sample(generator);
      }
    }
    return {names().list(), draws};
  }

  /// The log marginal likelihood of the rows so far.
  [[nodiscard]] Real log_evidence() const {
    return sum_over_variables([&](std::size_t i) -> Real {
      return conjugate::log_evidence(prior_of(i), summaries()[i]);
    });
  }

  /// The log marginal likelihood of further rows.
  [[nodiscard]] Real log_predictive(const BasicRealTable<Real>& table) const {
    return sum_over_variables([&](std::size_t i) -> Real {
      Rows more;
      more.add(data_of(i, table));
      return conjugate::log_evidence(posterior_of(i), more);
    });
  }

  /// The number of rows so far.
  [[nodiscard]] std::int64_t count() const noexcept {
    return summaries_.empty() ? 0 : static_cast<std::int64_t>(summaries_.front().count());
  }

  /// With every default filled in.
  [[nodiscard]] BasicBGe<Real> prior() const { return prior_.as_prior(names()); }
  [[nodiscard]] Dag dag() const { return dag_; }

  [[nodiscard]] Fields<ComputedField<"prior", BasicBGe<Real>>, Field<"dag", Dag>,
                       Field<"summaries", std::vector<Rows>>>
  fields() const {
    return {prior(), dag_, summaries()};
  }

  static BasicGaussianPosterior from_fields(const BasicBGe<Real>& prior, Dag dag,
                                            std::vector<Rows> summaries) {
    BasicGaussianPosterior posterior{prior, std::move(dag)};
    detail::check_size("the number of summaries", std::ssize(summaries), posterior.dag_.size())
        .require(name);
    posterior.summaries_ = std::move(summaries);
    for (std::size_t i = 0; i < posterior.summaries_.size(); ++i) {
      detail::refuse_if(posterior.summaries_[i].count() != static_cast<Real>(posterior.count()),
                        name, "the summaries must have the same whole count");
      static_cast<void>(posterior.posterior_of(i));
    }
    return posterior;
  }

 private:
  BasicGaussianPosterior(const BasicBGe<Real>& prior, Dag dag, const BasicRealTable<Real>* table)
      : dag_{std::move(dag)}, prior_{prior, names(), table}, summaries_(names().size()) {}

  [[nodiscard]] const detail::Names<>& names() const noexcept {
    return detail::Access::variables(dag_);
  }
  [[nodiscard]] const detail::Indices& parents(std::size_t i) const {
    return detail::Access::parents(dag_)[i];
  }
  [[nodiscard]] std::size_t index(std::string_view variable) const {
    return names().variable(name, variable);
  }

  [[nodiscard]] const std::vector<Rows>& summaries() const {
    mark_.require_unmoved(name);
    return summaries_;
  }

  [[nodiscard]] RegressionData<detail::Matrix<Real>, detail::Vector<Real>> data_of(
      std::size_t i, const BasicRealTable<Real>& table) const {
    detail::Matrix<Real> predictors =
        detail::Matrix<Real>::Ones(table.size(), 1 + std::ssize(parents(i)));
    predictors.rightCols(predictors.cols() - 1) = table.matrix(names().at(parents(i)));
    return {std::move(predictors), detail::Vector<Real>{table.column(names()[i])}};
  }

  /// With k parents, the noise variance σ² is InverseGamma((α_w − d + k + 1)/2, t/2). Given that,
  /// each slope is Normal(0, σ²/t), and the line at the parents' locations is Normal(ν, σ²/α_μ).
  [[nodiscard]] Regression prior_of(std::size_t i) const {
    const std::int64_t size = 1 + std::ssize(parents(i));
    detail::Matrix<Real> upper = detail::Matrix<Real>::Zero(size, size);
    for (std::int64_t k = 1; const std::size_t parent : parents(i)) {
      upper(0, k++) = prior_.location[parent];
    }
    detail::Vector<Real> pivots = detail::Vector<Real>::Constant(size, prior_.scale);
    pivots[0] = prior_.kappa;
    detail::Vector<Real> location = detail::Vector<Real>::Zero(size);
    location[0] = prior_.location[i];
    return {location, detail::PositiveDefinite<Real, Eigen::Dynamic>{upper, pivots}.inverse(),
            InverseGamma<Real>{(prior_.dof - static_cast<Real>(dag_.size() - size)) / 2,
                               Scale{prior_.scale / 2}}};
  }

  [[nodiscard]] Regression posterior_of(std::size_t i) const {
    return conjugate::update(prior_of(i), summaries()[i]);
  }

  template <class Term>
  [[nodiscard]] Real sum_over_variables(Term term) const {
    mark_.require_unmoved(name);
    return detail::compensated_sum<Real>(detail::collect(names().alphabetical(), term)).value();
  }

  template <class Point>
  [[nodiscard]] BasicGaussianNetwork<Real> network_of(Point point) const {
    std::vector<GaussianNode> nodes;
    for (std::size_t i = 0; i < summaries().size(); ++i) {
      const auto [coefficients, noise] = point(posterior_of(i));
      nodes.push_back({names()[i],
                       coefficients[0],
                       names().at(parents(i)),
                       {coefficients.begin() + 1, coefficients.end()},
                       noise});
    }
    return BasicGaussianNetwork<Real>{std::move(nodes)};
  }

  Dag dag_;
  detail::Hyperparameters<Real> prior_;
  std::vector<Rows> summaries_;
  detail::MoveMark mark_;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using GaussianPosterior = BasicGaussianPosterior<>;

}  // namespace network

/// The table may have columns that the graph lacks, and in any order.
template <std::floating_point Real, network::detail::AnyRealTable Data>
[[nodiscard]] network::BasicGaussianPosterior<Real> update(const network::BasicBGe<Real>& prior,
                                                           const network::Dag& dag, Data&& table) {
  network::BasicGaussianPosterior<Real> posterior{prior, dag, table};
  network::detail::require_default_scale_suits("update", prior, posterior.prior().scale.value_or(0),
                                               table, network::detail::Access::variables(dag));
  return posterior;
}

/// A posterior is the prior of the next batch.
template <std::floating_point Real, network::detail::AnyRealTable Data>
[[nodiscard]] network::BasicGaussianPosterior<Real> update(
    const network::BasicGaussianPosterior<Real>& prior, Data&& table) {
  network::BasicGaussianPosterior<Real> posterior = prior;
  posterior.observe(table);
  return posterior;
}

template <std::floating_point Real, network::detail::AnyRealTable Data>
[[nodiscard]] Real log_evidence(const network::BasicBGe<Real>& prior, const network::Dag& dag,
                                Data&& table) {
  return network::BasicGaussianPosterior<Real>{prior, dag, table}.log_evidence();
}

template <std::floating_point Real, network::detail::AnyRealTable Data>
[[nodiscard]] Real log_evidence(const network::BasicGaussianPosterior<Real>& prior, Data&& table) {
  return prior.log_predictive(table);
}

template <std::floating_point Real>
void predictive(const network::BasicGaussianPosterior<Real>&) CONJUGATE_DETAIL_REFUSED_CALL(
    "the predictive of a Gaussian network is not Gaussian: call sample_rows or log_predictive, or "
    "mean() for a network to query");

}  // namespace conjugate

/// \file
/// Clustering with no number of clusters given. Each cluster draws its parameter from the prior.
/// That is integrated out, so the sampler draws only the labels.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/mixtures/detail/clustering.hpp>
#include <conjugate/mixtures/partitions.hpp>
#include <conjugate/priors/mixture.hpp>

namespace conjugate {
namespace detail {

template <class Real = double>
struct BasicClusteringOptions {
  /// The greater it is, the more clusters there are. It must exceed −`discount`.
  double concentration = 1;
  /// From 0, the Dirichlet process, to below 1. Above 0 it makes a Pitman–Yor process.
  double discount = 0;
  /// With this the concentration is sampled too, from its value above.
  std::optional<Gamma<Real>> concentration_prior{};
  /// The moves in one sweep.
  int gibbs_scans = 1;
  int split_merges = 3;
  /// The start: a number below that of the rows, for each. By default all rows are together.
  std::vector<Dependent<std::size_t, Real>> labels{};
};

/// What a table or a range holds one of for each observation.
template <class Prior, class L, class Data>
using RowIn =
    std::remove_cvref_t<decltype(std::declval<Slices<Fitted<Prior, L>, std::remove_cvref_t<Data>,
                                                     Wide<RealOf<Prior>>>>()
                                     .one(0))>;

}  // namespace detail

using ClusteringOptions = detail::BasicClusteringOptions<>;

/// How long a sampler runs, and which sweeps it keeps.
struct RunLength {
  std::int64_t sweeps = 1000;  ///< After the burn-in.
  std::int64_t burn_in = 100;
  /// One sweep in so many is kept, or fewer, to keep under 2^26 labels.
  std::int64_t thinning = 1;
};

/// It holds a copy of the rows, which are of type `Row`. A member that throws changes nothing, but
/// that `run` keeps the sweeps that it has finished.
template <class Prior, Likelihood L, class Row>
  requires detail::HasEvidence<Prior, L> && std::same_as<detail::PosteriorOf<Prior, L>, Prior>
class DirichletProcessMixture {
  using Options = detail::Dependent<ClusteringOptions, L>;
  using Labels = std::vector<detail::Dependent<std::size_t, L>>;
  using Draws = detail::Dependent<Partitions, L>;

 public:
  static constexpr std::string_view name = "DirichletProcessMixture";
  using real_type = detail::RealOf<Prior>;
  using models_type = ModelArray<Prior, L>;

  /// The data is a range of observations, or a table with a row for each.
  template <DataOf<L> Data>
  DirichletProcessMixture(Prior prior, const L& likelihood, Data&& data, Options options = {})
      : DirichletProcessMixture{models_type{std::move(prior), likelihood}, data,
                                checked(std::move(options))} {}

  /// The Gibbs scans, the split–merge moves, and then the concentration.
  template <RandomGenerator Generator>
  void sweep(Generator& generator) {
    State next = state_;
    for (int i = 0; i < options_.gibbs_scans; ++i) {
      next.gibbs_scan(rows_, generator);
    }
    for (int i = 0; i < options_.split_merges; ++i) {
      next.split_or_merge(rows_, generator);
    }
    if (options_.concentration_prior) {
      next.process.draw_concentration(*options_.concentration_prior, next.sizes.size(),
                                      rows_.size(), generator);
    }
    state_ = std::move(next);
  }

  /// Many sweeps. After each, `proceed(sweeps done)` may return false to stop early.
  template <RandomGenerator Generator, std::predicate<std::int64_t> Proceed = bool(*)(std::int64_t)>
  Draws run(
      Generator& generator, RunLength length = {},
      Proceed proceed = [](std::int64_t /*done*/) -> bool { return true; }) {
    constexpr std::int64_t most = std::int64_t{1} << 40U;
    detail::refuse_if(length.sweeps < 1 || length.sweeps > most, name, "sweeps", length.sweeps,
                      "it must be from 1 to 2^40");
    detail::refuse_if(length.burn_in < 0 || length.burn_in > most, name, "burn_in", length.burn_in,
                      "it must be from 0 to 2^40");
    check_positive(length.thinning).in("thinning").require(name);
    const std::int64_t room =
        std::max<std::int64_t>((std::int64_t{1} << 26U) / (std::ssize(rows_) + 16), 20);
    const std::int64_t thinning = std::max(length.thinning, (length.sweeps + room - 1) / room);
    Draws draws;
    for (std::int64_t done = 1; done <= length.burn_in + length.sweeps; ++done) {
      sweep(generator);
      if (done > length.burn_in && (done - length.burn_in - 1) % thinning == 0) {
        draws.add(labels(), concentration());
      }
      if (!proceed(done)) {
        break;
      }
    }
    return draws;
  }

  /// The cluster of each row, from 0 to below `cluster_count()`. The numbers change between sweeps.
  [[nodiscard]] const Labels& labels() const& noexcept { return state_.labels; }
  [[nodiscard]] Labels labels() const&& { return labels(); }
  [[nodiscard]] std::size_t cluster_count() const noexcept { return state_.sizes.size(); }
  [[nodiscard]] double concentration() const noexcept { return state_.process.concentration; }

  /// The model of each cluster.
  [[nodiscard]] const models_type& clusters() const& noexcept { return state_.models; }
  [[nodiscard]] models_type clusters() const&& { return clusters(); }

  /// The log probability of the partition and the rows together, given the concentration.
  [[nodiscard]] real_type log_joint() const {
    Wide sum = state_.process.log_probability(state_.sizes);
    for (std::size_t k = 0; k < cluster_count(); ++k) {
      sum += clusters().log_evidence(k);
    }
    return static_cast<real_type>(sum);
  }

  /// Of a new row given the current labels. It may start a cluster.
  template <ObservationOf<L> T>
  [[nodiscard]] real_type log_predictive(const T& x) const {
    std::vector<Wide> logs(cluster_count());
    clusters().log_predictive(x, logs);
    logs.push_back(
        conjugate::log_evidence(detail::widened(clusters().prior()), clusters().likelihood(), x));
    const std::vector<Wide> shares = shares_of(state_);
    for (std::size_t k = 0; k < logs.size(); ++k) {
      logs[k] += std::log(shares[k]);
    }
    return static_cast<real_type>(detail::log_sum(logs).value());
  }

  /// Of a new row's parameter given the current labels: each cluster's posterior, and then the
  /// prior.
  [[nodiscard]] Mixture<Prior> posterior() const {
    std::vector<Prior> parts;
    append_posteriors(state_, parts);
    return {std::move(parts), shares_of(state_)};
  }

  /// The same, averaged over the draws of a run. It goes through the rows again for each.
  [[nodiscard]] Mixture<Prior> posterior(const Draws& draws) const {
    std::vector<Prior> parts;
    std::vector<Wide> weights;
    for (std::size_t i = 0; i < std::max<std::size_t>(draws.size(), 1); ++i) {
      const State state{{draws.concentration(i), options_.discount},
                        draws.labels(i),
                        draws.cluster_count(i),
                        clusters(),
                        rows_};
      append_posteriors(state, parts);
      const std::vector<Wide> shares = shares_of(state);
      weights.insert(weights.end(), shares.begin(), shares.end());
    }
    return {std::move(parts), weights};
  }

  /// The distribution of a new row: given the current labels, or averaged over the draws of a run.
  template <std::same_as<Draws>... Run>
    requires detail::HasPredictive<Prior, L>
  [[nodiscard]] auto predictive(const Run&... draws) const {
    return conjugate::predictive(posterior(draws...), clusters().likelihood());
  }

 private:
  using Wide = detail::Wide<real_type>;
  using State = detail::Clustering<Prior, L, Row>;

  template <class Data>
  DirichletProcessMixture(const models_type& none, Data& data, Options options)
      : rows_{copy_of(none, data)}, options_{std::move(options)}, state_{start(none)} {
    for (std::size_t k = 0; k < cluster_count(); ++k) {
      detail::refuse_if(!detail::is_finite(clusters().log_evidence(k)), name,
                        "the rows of a starting cluster are impossible under the prior");
    }
  }

  static Options checked(Options options) {
    detail::refuse_if(!check_nonnegative(options.discount) || options.discount >= 1, name,
                      "discount", options.discount, "it must be from 0 to below 1");
    const double least = options.concentration_prior ? 0 : 0 - options.discount;
    if (!detail::is_finite(options.concentration) || options.concentration <= least) {
      Status{options.concentration, "it must be finite and above {}", least}
          .in("concentration")
          .require(name);
    }
    check_count(options.gibbs_scans).in("gibbs_scans").require(name);
    check_count(options.split_merges).in("split_merges").require(name);
    detail::refuse_if(options.gibbs_scans == 0 && options.split_merges == 0, name,
                      "a sweep needs at least one Gibbs scan or split-merge move");
    return options;
  }

  template <class Data>
  static std::vector<Row> copy_of(const models_type& none, Data& data) {
    std::vector<Row> rows;
    detail::for_each_observation<Wide>(none.likelihood(), data,
                                       [&](const auto& x) -> void { rows.push_back(x); });
    detail::refuse_if(rows.empty() || rows.size() >> 31U != 0, name, "the number of rows",
                      rows.size(), "it must be from 1 to below 2^31");
    return rows;
  }

  State start(const models_type& none) {
    Labels given = std::move(options_.labels);
    given.resize(given.empty() ? rows_.size() : given.size());
    detail::check_size("the number of labels", std::ssize(given), std::ssize(rows_)).require(name);
    if (const auto greatest = std::ranges::max_element(given); *greatest >= given.size()) {
      Status{*greatest, "it must be below the number of rows"}
          .in("label")
          .at(greatest - given.begin())
          .require(name);
    }
    const std::size_t count = detail::renumber(given, given.size());
    return {{options_.concentration, options_.discount}, std::move(given), count, none, rows_};
  }

  /// The probability that a new row joins each cluster, and then that it starts one.
  [[nodiscard]] std::vector<Wide> shares_of(const State& state) const {
    const double total = state.process.concentration + static_cast<double>(rows_.size());
    std::vector<Wide> shares;
    shares.reserve(state.sizes.size() + 1);
    for (const std::size_t size : state.sizes) {
      shares.push_back(state.process.weight_of(size) / total);
    }
    shares.push_back(state.process.new_weight(state.sizes.size()) / total);
    return shares;
  }

  static void append_posteriors(const State& state, std::vector<Prior>& parts) {
    for (std::size_t k = 0; k < state.sizes.size(); ++k) {
      parts.push_back(state.models.posterior(k));
    }
    parts.push_back(state.models.prior());
  }

  std::vector<Row> rows_;
  Options options_;
  State state_;
};

template <class Prior, Likelihood L, DataOf<L> Data>
DirichletProcessMixture(Prior, const L&, Data&&, detail::Dependent<ClusteringOptions, L> = {})
    -> DirichletProcessMixture<Prior, L, detail::RowIn<Prior, L, Data>>;

}  // namespace conjugate

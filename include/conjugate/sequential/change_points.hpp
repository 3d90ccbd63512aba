/// \file
/// Online detection of change points. The first observation starts a segment. Before each later one
/// a new segment starts with probability H, and its parameter is drawn afresh from the prior.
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

#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/detail/slices.hpp>
#include <conjugate/distributions/discrete/sparse_categorical.hpp>
#include <conjugate/priors/mixture.hpp>
#include <conjugate/sequential/detail/run_filter.hpp>

namespace conjugate {

/// The probability of a change before an observation: 1 over the mean length of a segment.
template <Number T>
struct Hazard : detail::Named<T> {
  constexpr explicit Hazard(T hazard) noexcept : detail::Named<T>{hazard} {}
};

/// What keeps time and memory bounded.
struct Pruning {
  /// A run length is dropped once no future data could make it more probable than this. 0 keeps
  /// all that are possible.
  double negligible = 1e-15;

  /// Beyond this many, two neighbouring run lengths are merged at each step. If it is left out,
  /// that starts at 512, but runs that are on their way to win may add up to 8,192.
  std::optional<std::int64_t> max_runs{};
};

template <std::floating_point Real = double>
struct Segmentation {
  std::vector<std::int64_t> changes;  ///< The index, from 0, at which each later segment starts.
  Real log_probability;               ///< Of this whole segmentation, given the data.
};

/// A member that throws leaves the detector as it was. One that has been moved from refuses to be
/// used until it is assigned to.
template <class Prior, Likelihood L>
  requires detail::HasEvidence<Prior, L> && std::same_as<detail::PosteriorOf<Prior, L>, Prior>
class ChangePoints {
 public:
  static constexpr std::string_view name = "ChangePoints";
  using real_type = detail::RealOf<Prior>;

  template <Number T>
  ChangePoints(Prior prior, L likelihood, Hazard<T> hazard, Pruning pruning = {})
      : prior_{std::move(prior)},
        likelihood_{std::move(likelihood)},
        posteriors_{prior_, likelihood_},
        filter_{detail::require_probability<Wide>(name, "hazard", hazard.value),
                static_cast<Wide>(pruning.negligible), pruning.max_runs} {
    if (!check_nonnegative(pruning.negligible) || pruning.negligible > 1e-3) {
      Status{pruning.negligible, "it must be from 0 to 0.001"}.in("negligible").require(name);
    }
    if (pruning.max_runs && *pruning.max_runs < 3) {
      Status{*pruning.max_runs, "it must be at least 3"}.in("max_runs").require(name);
    }
  }

  ChangePoints(const ChangePoints&) = default;
  ChangePoints(ChangePoints&&) = default;  // NOLINT(*-noexcept-move-*): as the prior's is
  ChangePoints& operator=(ChangePoints&&) = default;  // NOLINT(*-noexcept-move-*)
  ~ChangePoints() = default;

  ChangePoints& operator=(const ChangePoints& other) {
    *this = ChangePoints{other};
    return *this;
  }

  /// One observation, a range of them, or the rows of a table, in order.
  template <DataOf<L> Data>
  void observe(Data&& data) {
    mark_.require_unmoved(name);
    const auto one = [this](const auto& x) -> void { filter_.observe(posteriors_, x); };
    detail::one_or_many(likelihood_, data, one, [&]<class Many>(Many& many) -> void {
      const detail::Slices<L, std::remove_const_t<Many>, Wide> all{likelihood_, many};
      if (all.size() == 1) {
        one(all.one(0));
        return;
      }
      ChangePoints next = *this;
      for (std::int64_t i = 0; i < all.size(); ++i) {
        next.filter_.observe(next.posteriors_, all.one(i));
      }
      *this = std::move(next);
    });
  }

  [[nodiscard]] const Prior& prior() const& noexcept { return prior_; }
  [[nodiscard]] Prior prior() const&& { return prior_; }
  [[nodiscard]] const L& likelihood() const& noexcept { return likelihood_; }
  [[nodiscard]] L likelihood() const&& { return likelihood_; }

  /// The number of observations so far.
  [[nodiscard]] std::int64_t count() const noexcept { return filter_.count(); }

  [[nodiscard]] real_type log_evidence() const noexcept {
    return static_cast<real_type>(filter_.log_evidence());
  }

  /// The distribution of the number of observations in the current segment, the last one included.
  [[nodiscard]] SparseCategorical<real_type> run_length() const {
    mark_.require_unmoved(name);
    std::vector<std::int64_t> lengths;
    std::vector<Wide> weights;
    for (std::size_t i = filter_.size(); i-- > 0;) {
      lengths.push_back(filter_.length(i));
      weights.push_back(std::exp(filter_.log_probability(i)));
    }
    if (lengths.empty()) {
      return {{0}, Categorical<real_type>{std::vector{1}}};
    }
    return {std::move(lengths), Categorical<real_type>::from_weights(weights)};
  }

  /// That a new segment started at one of the last k observations. The very first is no change.
  template <Number K>
  [[nodiscard]] real_type prob_change_within(K k) const {
    mark_.require_unmoved(name);
    const std::int64_t reach = std::min(detail::require_count(name, "k", k), count() - 1);
    Wide sum = 0;
    for (std::size_t i = filter_.size(); i > 0 && filter_.length(i - 1) <= reach; --i) {
      sum += std::exp(filter_.log_probability(i - 1));
    }
    return static_cast<real_type>(std::min(sum, Wide{1}));
  }

  /// Of the current segment's parameter: one component for each run length, the longest first.
  [[nodiscard]] Mixture<Prior> posterior() const { return with_prior(count() == 0 ? 1 : 0); }

  /// The distribution of the next observation, which may start a segment. Another likelihood of
  /// the same kind may give it a context, such as an exposure or some predictors.
  template <Likelihood Next = L>
  [[nodiscard]] detail::PredictiveOf<Mixture<Prior>, Next> predictive(const Next& next) const {
    return conjugate::predictive(with_prior(filter_.change_next()), next);
  }

  [[nodiscard]] auto predictive() const
    requires detail::HasPredictive<Prior, L>
  {
    return predictive(likelihood_);
  }

  /// What observing x would add to the log evidence.
  template <ObservationOf<L> T>
  [[nodiscard]] real_type log_predictive(const T& x) const {
    return conjugate::log_evidence(with_prior(filter_.change_next()), likelihood_, x);
  }

  /// The most probable way to cut all the data so far.
  [[nodiscard]] Segmentation<real_type> segmentation() const {
    mark_.require_unmoved(name);
    return {filter_.best_changes(),
            static_cast<real_type>(std::min(filter_.best_log_probability(), Wide{0}))};
  }

  /// The probability of the run lengths that were pruned at the last observation. An improbable one
  /// that went for lack of room counts with what it might attain once it outgrows the prior.
  [[nodiscard]] real_type dropped_mass() const noexcept {
    return static_cast<real_type>(filter_.dropped());
  }

  [[nodiscard]] Fields<Field<"prior", Prior>, Field<"likelihood", L>,
                       ComputedField<"hazard", detail::Wide<real_type>>,
                       ComputedField<"negligible", double>,
                       ComputedField<"max_runs", std::optional<std::int64_t>>,
                       Field<"filter", detail::RunFilter<detail::Wide<real_type>>>,
                       Field<"runs", detail::RunPosteriors<Prior, L>>>
  fields() const {
    mark_.require_unmoved(name);
    return {prior_,
            likelihood_,
            filter_.hazard(),
            static_cast<double>(filter_.negligible()),
            filter_.max_runs(),
            filter_,
            posteriors_};
  }

 private:
  friend detail::Restorer;
  using Wide = detail::Wide<real_type>;
  using Posteriors = detail::RunPosteriors<Prior, L>;

  template <class SavedFilter, class SavedRuns>
  static ChangePoints from_fields(Prior prior, L likelihood, Wide hazard, double negligible,
                                  std::optional<std::int64_t> max_runs, SavedFilter filter,
                                  SavedRuns runs) {
    ChangePoints detector{
        std::move(prior), std::move(likelihood), Hazard{hazard}, {negligible, max_runs}};
    detail::Restorer::resume(detector.filter_, std::move(filter));
    detail::Restorer::resume(detector.posteriors_, std::move(runs));
    detail::require_saved(detector.posteriors_.size() == detector.filter_.size(), "runs",
                          "be as many as the filter's starts");
    return detector;
  }

  /// The runs' posteriors, and the prior with the given weight.
  [[nodiscard]] Mixture<Prior> with_prior(Wide weight) const {
    mark_.require_unmoved(name);
    std::vector<Prior> parts;
    std::vector<Wide> logs;
    for (std::size_t i = 0; i < filter_.size() && weight < 1; ++i) {
      parts.push_back(posteriors_.posterior(i));
      logs.push_back(filter_.log_probability(i) + std::log1p(-weight));
    }
    if (weight > 0) {
      parts.push_back(prior_);
      logs.push_back(std::log(weight));
    }
    return Mixture<Prior>::from_log_weights(std::move(parts), logs);
  }

  Prior prior_;
  [[no_unique_address]] L likelihood_;
  Posteriors posteriors_;
  detail::RunFilter<Wide> filter_;
  detail::MoveMark mark_;
};

}  // namespace conjugate

/// \file
/// A prior and a summary, kept apart, for data that arrives over time.
#pragma once

#include <concepts>
#include <string_view>
#include <utility>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/detail/model_parts.hpp>
#include <conjugate/core/predictive_cache.hpp>
#include <conjugate/core/summary.hpp>
#include <conjugate/core/update.hpp>
#include <conjugate/detail/support/diagnostics.hpp>

namespace conjugate {

/// Wherever a member takes data, that is one observation or a range of them. A member that throws
/// leaves the model as it was. With a scalar or fixed-size prior, nothing allocates.
template <class Prior, class L>
class Model {
 public:
  static constexpr std::string_view name = "Model";
  using prior_type = Prior;
  using likelihood_type = detail::Fitted<Prior, L>;
  using real_type = detail::RealOf<Prior>;
  using summary_type = detail::SummaryFor<Prior, L>;
  using posterior_type = detail::PosteriorOf<Prior, L>;

  constexpr Model(Prior prior, const L& likelihood)
      : Model{summary_type{static_cast<likelihood_type>(likelihood)}, std::move(prior), 0} {}

  /// Like `observe`, but it returns what is wrong instead of throwing, for real-time code.
  template <DataOf<L> Data>
  [[gnu::always_inline]] constexpr Status try_observe(Data&& data) {
    return parts().observe(data);
  }

  template <DataOf<L> Data, Number W>
    requires Weighable<L>
  constexpr Status try_observe(Data&& data, Weight<W> weight) {
    return parts().observe(data, static_cast<Wide>(weight.value));
  }

  template <DataOf<L> Data>
  [[gnu::always_inline]] constexpr void observe(Data&& data) {
    try_observe(data).require(L::name);
  }

  template <DataOf<L> Data, Number W>
    requires Weighable<L>
  constexpr void observe(Data&& data, Weight<W> weight) {
    try_observe(data, weight).require(L::name);
  }

  template <DataOf<L> Data, std::floating_point W>
    requires Weighable<L>
  Status try_observe(Data&& data, const Weights<W>& weights) {
    return detail::with_statistic<Wide>(
        likelihood(), data, weights,
        [&](const Statistic& part) -> Status { return parts().add(part); });
  }

  /// Counts each observation, or each row of a table, by its own weight.
  template <DataOf<L> Data, std::floating_point W>
    requires Weighable<L>
  void observe(Data&& data, const Weights<W>& weights) {
    try_observe(data, weights).require(L::name);
  }

  template <class Data>
    requires(!DataOf<Data, L> && !detail::Text<Data> && detail::LacksConst<Data, L>)
  void observe(Data&&) CONJUGATE_DETAIL_REFUSED_CALL(CONJUGATE_DETAIL_NOT_CONST);

  /// `observe` in two halves, so that several models can change all or none. `prepare` gives a
  /// `Prepared` change after every check and allocation, and `commit` cannot fail.
  template <ObservationOf<L> T>
  constexpr auto prepare(const T& x) {
    return parts().prepare(x);
  }

  template <class Change>
  constexpr void commit(Change& change) {
    parts().commit(change);
  }

  /// Undoes `observe`. It throws if no data could give what would be left, or if rounding would
  /// leave the posterior fewer than nine digits.
  template <DataOf<L> Data>
    requires Removable<L>
  constexpr void forget(Data&& data) {
    parts().forget(data, 1).require(L::name);
  }

  template <DataOf<L> Data, Number W>
    requires Removable<L> && Weighable<L>
  constexpr void forget(Data&& data, Weight<W> weight) {
    parts().forget(data, static_cast<Wide>(weight.value)).require(L::name);
  }

  template <DataOf<L> Data, std::floating_point W>
    requires Removable<L> && Weighable<L>
  void forget(Data&& data, const Weights<W>& weights) {
    detail::with_statistic<Wide>(likelihood(), data, weights, [&](const Statistic& part) -> Status {
      return parts().subtract(part);
    }).require(L::name);
  }

  /// Multiplies the weight of all data so far by a factor from 0 to 1. The prior keeps its own.
  template <Number T>
    requires Weighable<L>
  constexpr void decay(T factor) {
    check_probability(factor).in("the decay factor").require("Model");
    parts().raise(static_cast<Wide>(factor)).require(L::name);
  }

  /// Adds the data of a model with the same prior, which is counted once.
  constexpr void merge(const Model& other) {
    detail::require_same_pair(name, *this, other);
    merge(other.summary());
  }

  /// Adds summarised data.
  template <Likelihood Other>
    requires std::same_as<detail::Fitted<Prior, Other>, likelihood_type>
  constexpr void merge(const Summary<Other, detail::Wide<real_type>>& summary) {
    detail::check_same(likelihood(), static_cast<likelihood_type>(summary.likelihood()))
        .require(L::name);
    // A copy, since it may be this very model's.
    parts()
        .add(typename Summary<Other, Wide>::statistic_type{summary.statistic()})
        .require(L::name);
  }

  [[nodiscard]] constexpr posterior_type posterior() const { return update(prior_, summary_); }

  [[nodiscard]] constexpr auto predictive() const
    requires detail::HasPredictive<posterior_type, L>
  {
    return conjugate::predictive(posterior(), likelihood());
  }

  /// The log marginal likelihood of new data under the posterior, so censoring and exposure count.
  template <DataOf<L> Data>
    requires detail::HasEvidence<posterior_type, L>
  [[nodiscard]] real_type log_predictive(Data&& data) const {
    return static_cast<real_type>(detail::log_predictive_of(prior_, summary_, cache_, data));
  }

  /// The log marginal likelihood of the data so far.
  [[nodiscard]] real_type log_evidence() const
    requires detail::HasEvidence<Prior, L>
  {
    return conjugate::log_evidence(prior_, summary_);
  }

  [[nodiscard]] constexpr const Prior& prior() const& noexcept { return prior_; }
  [[nodiscard]] constexpr Prior prior() const&& { return prior(); }
  [[nodiscard]] constexpr const likelihood_type& likelihood() const& {
    return summary_.likelihood();
  }
  [[nodiscard]] constexpr likelihood_type likelihood() const&& { return likelihood(); }
  [[nodiscard]] constexpr const summary_type& summary() const& noexcept { return summary_; }
  [[nodiscard]] constexpr summary_type summary() const&& { return summary(); }

  [[nodiscard]] constexpr Fields<Field<"prior", Prior>, Field<"summary", summary_type>> fields()
      const {
    return {prior_, summary_};
  }

 private:
  friend detail::Restorer;

  using Wide = detail::Wide<real_type>;
  using Statistic = typename summary_type::statistic_type;
  using K = typename summary_type::kernel_type;
  using Cache = detail::CacheOf<Prior, likelihood_type, K>;

  constexpr Model(summary_type summary, Prior prior, int /*from_summary*/)
      : prior_{std::move(prior)}, summary_{std::move(summary)}, cache_{first_cache()} {}

  static Model from_fields(Prior prior, summary_type summary) {
    return {std::move(summary), std::move(prior), 0};
  }

  [[nodiscard]] constexpr Cache first_cache() const {
    detail::check_fits(summary_.kernel(), prior_).require(L::name);
    return detail::make_cache(prior_, likelihood(), summary_.kernel());
  }

  [[gnu::always_inline]] constexpr detail::ModelParts<Prior, likelihood_type, Wide> parts() {
    return {&prior_, &likelihood(), &detail::SummaryAccess::statistic(summary_), &cache_};
  }

  [[no_unique_address]] Prior prior_;
  summary_type summary_;
  [[no_unique_address]] Cache cache_;
};

template <class Prior, class L>
  requires(!ConjugateTo<Prior, L>)
class Model<Prior, L> {
 public:
  template <class Same = L>
  Model(const Prior&, const Same&) CONJUGATE_DETAIL_REFUSED(CONJUGATE_DETAIL_NOT_CONJUGATE);
};

template <class Prior, class L>
Model(Prior, const L&) -> Model<Prior, L>;

}  // namespace conjugate

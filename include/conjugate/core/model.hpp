/// \file
/// A prior and a summary, kept apart, for data that arrives over time.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/detail/tracking.hpp>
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
      : prior_{std::move(prior)},
        summary_{start(prior_, static_cast<likelihood_type>(likelihood))} {
    if constexpr (requires { summary_.kernel().check_fits(prior_); }) {
      summary_.kernel().check_fits(prior_).require(L::name);
    }
  }

  template <DataOf<L> Data>
  [[gnu::always_inline]] constexpr void observe(Data&& data) {
    summary_.add(data);
  }

  template <DataOf<L> Data, Number W>
    requires Weighable<L>
  constexpr void observe(Data&& data, Weight<W> weight) {
    summary_.add(data, weight);
  }

  /// Like `observe`, but it returns what is wrong instead of throwing, for real-time code.
  template <DataOf<L> Data>
  [[gnu::always_inline]] constexpr Status try_observe(Data&& data) {
    return summary_.try_add(data);
  }

  template <DataOf<L> Data, Number W>
    requires Weighable<L>
  constexpr Status try_observe(Data&& data, Weight<W> weight) {
    return summary_.try_add(data, weight);
  }

  /// Undoes `observe`. It throws if no data could give what would be left, or if rounding would
  /// leave the posterior fewer than nine digits.
  template <DataOf<L> Data>
    requires Removable<L>
  constexpr void forget(Data&& data) {
    remove(data);
  }

  template <DataOf<L> Data, Number W>
    requires Removable<L> && Weighable<L>
  constexpr void forget(Data&& data, Weight<W> weight) {
    remove(data, weight);
  }

  /// Multiplies the weight of all data so far by a factor from 0 to 1. The prior keeps its own.
  template <Number T>
    requires Weighable<L>
  constexpr void decay(T factor) {
    check_probability(factor).in("the decay factor").require("Model");
    summary_ = summary_.scaled(factor);
  }

  /// Adds the data of a model with the same prior, which is counted once.
  constexpr void merge(const Model& other) {
    detail::check_same(likelihood(), other.likelihood()).require(L::name);
    if (!detail::same_value(prior_, other.prior_)) {
      Status{"models with different priors cannot be merged"}.require("Model");
    }
    summary_ += other.summary();
  }

  /// Adds summarised data.
  template <Likelihood Other>
    requires std::same_as<detail::Fitted<Prior, Other>, likelihood_type>
  constexpr void merge(const Summary<Other, detail::Wide<real_type>>& summary) {
    summary_ += summary;
  }

  [[nodiscard]] constexpr posterior_type posterior() const { return update(prior_, summary()); }

  [[nodiscard]] constexpr auto predictive() const
    requires requires { typename detail::PredictiveOf<posterior_type, L>; }
  {
    return conjugate::predictive(posterior(), likelihood());
  }

  /// The log evidence of new data under the posterior, so censoring and exposure count.
  template <DataOf<L> Data>
    requires detail::HasEvidence<posterior_type, L>
  [[nodiscard]] real_type log_predictive(Data&& data) const {
    using Sparse = detail::SparseEvidence<Prior, L>;
    if constexpr (requires { summary_.log_predictive(data); }) {
      if (const auto result = summary_.log_predictive(data)) {
        return static_cast<real_type>(*result);
      }
    } else if constexpr (requires { Sparse::of(prior_, summary_, data); }) {
      if (const auto result = Sparse::of(prior_, summary_, data)) {
        return *result;
      }
    }
    return static_cast<real_type>(
        conjugate::log_evidence(update(detail::widened(prior_), summary()), likelihood(), data));
  }

  /// The log evidence of the data so far.
  [[nodiscard]] real_type log_evidence() const
    requires detail::HasEvidence<Prior, L>
  {
    return conjugate::log_evidence(prior_, summary());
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
      const
    requires(!detail::KeepsState<Prior, likelihood_type>)
  {
    return {prior_, summary()};
  }

  [[nodiscard]] Fields<Field<"prior", Prior>, Field<"summary", summary_type>,
                       HiddenField<"tracker", detail::Tracker<Prior, likelihood_type>>>
  fields() const
    requires detail::KeepsState<Prior, likelihood_type>
  {
    return {prior_, summary(), summary_.tracker()};
  }

 private:
  friend detail::Restorer;
  static constexpr bool is_tracked = detail::Tracked<Prior, likelihood_type>;
  using Store =
      std::conditional_t<is_tracked, detail::TrackedSummary<Prior, likelihood_type>, summary_type>;

  template <class... SavedTracker>
  static Model from_fields(Prior prior, summary_type summary, SavedTracker... tracker) {
    Model model{std::move(prior), static_cast<L>(summary.likelihood())};
    if constexpr (is_tracked) {
      model.summary_.resume(std::move(summary), std::move(tracker)...);
    } else {
      model.summary_ = std::move(summary);
    }
    return model;
  }

  template <class Data, class... Weights>
  constexpr void remove(Data& data, Weights... weight) {
    if constexpr (is_tracked) {
      summary_.remove(data, weight...);
    } else {
      detail::SummaryAccess::remove(summary_, data, (weight.value * ... * 1), prior_);
    }
  }

  static constexpr Store start([[maybe_unused]] const Prior& prior,
                               const likelihood_type& likelihood) {
    if constexpr (is_tracked) {
      return {prior, likelihood};
    } else {
      return Store{likelihood};
    }
  }

  [[no_unique_address]] Prior prior_;
  Store summary_;
};

template <class Prior, class L>
  requires(!ConjugateTo<Prior, L>)
class Model<Prior, L> {
 public:
  template <class Same = L>
  Model(const Prior&, const Same&)
      CONJUGATE_DETAIL_REFUSED("the prior is not conjugate to this likelihood");
};

template <class Prior, class L>
Model(Prior, const L&) -> Model<Prior, L>;

}  // namespace conjugate

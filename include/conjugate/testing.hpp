/// \file
/// `check_laws`, which tests a pair of your own. conjugate.hpp does not include it.
#pragma once

#include <conjugate/detail/support/hide_macros.inc>
// The rest must come after it.
#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/expected_log_likelihood.hpp>
#include <conjugate/core/model.hpp>
#include <conjugate/core/model_array.hpp>
#include <conjugate/distributions/algorithms/expectation.hpp>
#include <conjugate/priors/improper.hpp>

namespace conjugate {
namespace detail {

template <class Prior, Likelihood L, class T>
class LawChecker {
  using M = Model<Prior, L>;
  using Data = std::span<const T>;

 public:
  LawChecker(const Prior& prior, const L& likelihood, std::span<const T> data, double tolerance)
      : prior_{&prior},
        likelihood_{&likelihood},
        data_{data},
        tolerance_{tolerance},
        all_{model_of(data)} {}

  void order_is_irrelevant() const {
    agree("the log evidence of no data", model_of({}).log_evidence(), 0);
    Prior posterior = *prior_;
    double chain = 0;
    M singly = model_of({});
    M prepared = singly;
    for (const T& x : data_ | std::views::reverse) {
      chain += log_evidence(posterior, *likelihood_, x);
      posterior = update(posterior, *likelihood_, x);
      singly.observe(x);
      auto [change, status] = prepared.prepare(x);
      status.require("check_laws");
      prepared.commit(change);
    }
    agree("the log evidence by the chain rule", chain, all_.log_evidence());
    agree("the log evidence of a batch", log_evidence(*prior_, *likelihood_, data_), chain);
    agree("the log predictive after a batch",
          log_evidence(update(*prior_, *likelihood_, data_), *likelihood_, data_[0]),
          log_evidence(posterior, *likelihood_, data_[0]));
    agree("the result of single observations", singly, all_);
    agree("the result of prepare and commit", prepared, all_);

    M merged = model_of(data_.subspan(1));
    merged.merge(model_of(data_.first(1)));
    merged.merge(model_of({}));
    agree("the result of a merge", merged, all_);
    if constexpr (requires { likelihood_->count_of(all_.summary().kernel()); }) {
      agree("count_of(kernel)", likelihood_->count_of(all_.summary().kernel()),
            all_.summary().count());
    }
  }

  void predictive_is_a_ratio() const {
    const M rest = model_of(data_.subspan(1));
    const double ratio = rest.log_predictive(data_[0]);
    agree("the log evidence from log_predictive", rest.log_evidence() + ratio, all_.log_evidence());
    if constexpr (requires { rest.predictive().log_pdf(data_[0]); }) {
      agree("the predictive's log_pdf", rest.predictive().log_pdf(data_[0]), ratio);
    }
  }

  void removal_undoes_addition() const {
    if constexpr (Removable<L>) {
      M model = all_;
      model.forget(data_[0]);
      agree("the result of a removal", model, model_of(data_.subspan(1)));
      model.forget(data_.subspan(1));
      agree("the result of removing everything", model, model_of({}));
    }
  }

  void weight_repeats() const {
    if constexpr (Weighable<L>) {
      M twice = all_;
      twice.observe(data_);
      M weighted = model_of({});
      for (const T& x : data_) {
        weighted.observe(x, Weight{2});
        weighted.observe(x, Weight{0});
      }
      agree("the result of a weight of 2", weighted, twice);
      twice.decay(0.5);
      agree("the result of a decay", twice, all_);

      std::vector<double> weights;
      M singly = model_of({});
      for (const T& x : data_) {
        weights.push_back(0.3 * static_cast<double>((weights.size() + 1) % 7));
        singly.observe(x, Weight{weights.back()});
      }
      weighted = model_of({});
      weighted.observe(data_, Weights{weights});
      agree("the result of a weight for each observation", weighted, singly);
    }
  }

  /// Three models see all the data singly, its first half at once, and nothing.
  void array_is_its_models() const {
    const Data half = data_.first(data_.size() / 2);
    ModelArray<Prior, L> array{*prior_, *likelihood_, 3};
    std::vector<M> models{all_, model_of(half), model_of({})};
    const auto compare = [&](const char* law) -> void {
      std::array<double, 3> logs{};
      std::array<double, 3> densities{};
      for (const T& x : data_) {
        array.log_predictive(x, logs);
        array.predictive_pdf(x, densities);
        for (std::size_t k = 0; k < models.size(); ++k) {
          agree(law, logs[k], models[k].log_predictive(x));
          agree(law, densities[k] > 1e-300 ? std::log(densities[k]) : std::min(logs[k], -690.0),
                logs[k]);
        }
      }
      for (std::size_t k = 0; k < models.size(); ++k) {
        agree(law, array.model(k), models[k]);
      }
    };
    array.observe_each(std::vector<int>(data_.size()), data_);
    array.observe(1, half);
    compare("a result of the array");
    if constexpr (Removable<L>) {
      array.forget(0, data_[0]);
      models[0].forget(data_[0]);
      array.forget(1, half);
      models[1] = models[2];
      compare("a result of the array after a removal");
    }
    if constexpr (Weighable<L>) {
      array.observe(2, data_[1], Weight{0.3});
      models[2].observe(data_[1], Weight{0.3});
      array.merge(array);
      array.decay(0.35);
      std::ranges::for_each(models, [](M& model) -> void { model.decay(0.7); });
      compare("a result of the array after a weight, a merge and a decay");
    }
  }

  /// The slope of the log evidence in the data's weight is E[log likelihood] under the posterior.
  void expectation_is_a_slope() const {
    if constexpr (HasExpectedLog<Prior, L>) {
      const Prior posterior = all_.posterior();
      const double whole = expected_log_likelihood(posterior, all_.summary());
      double sum = 0;
      for (const T& x : data_) {
        sum += expected_log_likelihood(posterior, *likelihood_, x);
      }
      agree("the sum of single expected log likelihoods", sum, whole);
      if constexpr (Weighable<L>) {
        const auto at = [&](double weight) -> double {
          return log_evidence(*prior_, all_.summary().scaled(weight));
        };
        constexpr double step = 0x1p-13;
        agree("the expected log likelihood", whole, (at(1 + step) - at(1 - step)) / (2 * step),
              std::max(1e-6, tolerance_ / step));
      }
    }
  }

  /// posterior × evidence = prior × likelihood, and Jeffreys' prior is √(Fisher information).
  void densities_agree() const {
    if constexpr (requires(const Prior& d) {
                    d.log_pdf(d.quantile(0.5));
                    sampling(d.quantile(0.5)).log_pdf(data_[0]);
                  }) {
      const Prior posterior = all_.posterior();
      const auto low = posterior.quantile(0.2);
      const auto high = posterior.quantile(0.8);
      for (const auto theta : {low, high}) {
        agree("log(posterior × evidence)", posterior.log_pdf(theta) + all_.log_evidence(),
              prior_->log_pdf(theta) + fit(theta));
      }
      if constexpr (requires { conjugacy<Prior, L>::mean_exponent(*likelihood_); }) {
        const auto ratio = static_cast<double>(sampling(high).mean() / sampling(low).mean());
        const auto power = static_cast<double>(conjugacy<Prior, L>::mean_exponent(*likelihood_));
        agree("the ratio of two means, by mean_exponent", std::pow(high / low, power),
              is_finite(ratio) ? ratio : std::pow(high / low, power));
      }
      if constexpr (requires { likelihood_->mean_outcome(posterior); }) {
        agree("the median of mean_outcome", likelihood_->mean_outcome(posterior).quantile(0.5),
              sampling(posterior.quantile(0.5)).mean());
      }
      if constexpr (requires {
                      { update(Jeffreys{}, all_.summary()) } -> std::same_as<Prior>;
                      requires ScalarDistribution<decltype(sampling(low))>;
                    }) {
        const Prior objective = update(Jeffreys{}, all_.summary());
        const double from = objective.quantile(0.5);
        const double to = objective.quantile(0.9);
        agree("the log ratio of Jeffreys' prior at two points",
              objective.log_pdf(to) - fit(to) - (objective.log_pdf(from) - fit(from)),
              std::log(information(to, objective.quantile(0.900001) - to) /
                       information(from, objective.quantile(0.500001) - from)) /
                  2,
              1e-4);
      }
    }
  }

 private:
  template <class Theta, class Same = L>
  [[nodiscard]] auto sampling(Theta theta) const
      -> decltype(conjugacy<Prior, Same>::distribution(theta, std::declval<const L&>())) {
    return conjugacy<Prior, L>::distribution(theta, *likelihood_);
  }

  template <class Theta>
  [[nodiscard]] double fit(Theta theta) const {
    const auto d = sampling(theta);
    double sum = 0;
    for (const T& x : data_) {
      sum += d.log_pdf(x);
    }
    return sum;
  }

  /// The variance of the score, which is taken as a difference.
  template <class Theta>
  [[nodiscard]] double information(Theta theta, Theta step) const {
    const auto below = sampling(theta - step);
    const auto above = sampling(theta + step);
    return expectation(sampling(theta), [&](typename decltype(below)::value_type x) -> double {
      const double score = (above.log_pdf(x) - below.log_pdf(x)) / (2 * step);
      return is_finite(score) ? score * score : 0;
    });
  }

  [[nodiscard]] M model_of(Data data) const {
    M model{*prior_, *likelihood_};
    model.observe(data);
    return model;
  }

  void agree(const char* law, double actual, double expected, double least = 0) const {
    if (!is_finite(actual - expected) ||
        magnitude(actual - expected) >
            std::max(tolerance_, least) * std::max(1.0, magnitude(expected))) {
      Status{actual, "it should be {}", expected}.in(law).require("check_laws");
    }
  }

  void agree(const char* law, const M& actual, const M& expected) const {
    agree(law, actual.summary().count(), expected.summary().count());
    agree(law, actual.log_evidence(), expected.log_evidence());
    agree(law, actual.log_predictive(data_[0]),
          log_evidence(expected.posterior(), *likelihood_, data_[0]));
  }

  const Prior* prior_;
  const L* likelihood_;
  Data data_;
  double tolerance_;
  M all_;
};

/// A span cannot view the bits of a `std::vector<bool>`.
template <class T, class Value = std::conditional_t<std::same_as<T, bool>, int, T>>
std::vector<Value> values_to_check(const std::vector<T>& data) {
  refuse_if(data.size() < 2, "check_laws", "the number of observations", data.size(),
            "it must be at least 2");
  return {data.begin(), data.end()};
}

}  // namespace detail

/// Throws `std::domain_error`, which names the law, unless the pair obeys those that its members
/// imply. The data is two or more typical observations; from 32 on, they also reach a `batch`. The
/// tolerance is for logs, and is relative beyond 1.
template <class Prior, Likelihood L, ObservationOf<L> T>
  requires detail::HasEvidence<Prior, L>
void check_laws(const Prior& prior, const L& likelihood, const std::vector<T>& data,
                double tolerance = 1e-10) {
  const auto values = detail::values_to_check(data);
  const detail::LawChecker checker{prior, likelihood, std::span(values), tolerance};
  checker.order_is_irrelevant();
  checker.predictive_is_a_ratio();
  checker.densities_agree();
  checker.removal_undoes_addition();
  checker.weight_repeats();
  checker.expectation_is_a_slope();
}

/// The same for the pair's predictive columns: a `ModelArray` must agree with separate models.
template <class Prior, Likelihood L, ObservationOf<L> T>
  requires detail::HasEvidence<Prior, L>
void check_array_laws(const Prior& prior, const L& likelihood, const std::vector<T>& data,
                      double tolerance = 1e-10) {
  const auto values = detail::values_to_check(data);
  detail::LawChecker{prior, likelihood, std::span(values), tolerance}.array_is_its_models();
}

}  // namespace conjugate
// This must come last.
#include <conjugate/detail/support/restore_macros.inc>

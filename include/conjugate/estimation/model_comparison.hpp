/// \file
/// Comparing models of the same data by their marginal likelihoods, or evidences.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/distributions/detail/mixture/mixture_weights.hpp>

namespace conjugate {
namespace detail {

/// A log evidence, or something that has one, such as a `Model`.
template <class T>
concept Evidence = Number<T> || requires(const T& model) {
  { model.log_evidence() } -> Number;
};

template <Number T>
DeducedReal<T> log_evidence_of(T value) noexcept {
  return static_cast<DeducedReal<T>>(value);
}

template <class M>
auto log_evidence_of(const M& model) -> decltype(model.log_evidence()) {
  return model.log_evidence();
}

template <Evidence... Ts>
using EvidenceReal = DeducedReal<decltype(log_evidence_of(std::declval<const Ts&>()))...>;

/// A dynamic model's evidence may leave out some observations. `common` is the number that the
/// models so far have kept, or −1.
template <class M>
void require_same_data([[maybe_unused]] std::string_view context, [[maybe_unused]] const M& model,
                       [[maybe_unused]] std::int64_t& common) {
  if constexpr (requires { model.evidence_count(); }) {
    refuse_if(common >= 0 && model.evidence_count() != common, context,
              "the evidences are of different numbers of observations, so they cannot be compared; "
              "compare how much each has grown over the same steps");
    common = model.evidence_count();
  }
}

template <std::floating_point Real, class Range>
std::vector<Real> read_log_evidences(std::string_view context, Range& models) {
  std::vector<Real> logs;
  std::int64_t common = -1;
  for (const Element<Range>& model : models) {
    require_same_data(context, model, common);
    const auto value = static_cast<Real>(log_evidence_of(model));
    check_log_weight(value).in("log evidence").at(std::ssize(logs)).require(context);
    logs.push_back(value);
  }
  return logs;
}

}  // namespace detail

/// The log of the ratio of two marginal likelihoods. Each is given as a log evidence or a `Model`.
template <detail::Evidence A, detail::Evidence B,
          std::floating_point Real = detail::EvidenceReal<A, B>>
[[nodiscard]] Real log_bayes_factor(const A& first, const B& second) {
  constexpr std::string_view context = "bayes_factor";
  std::int64_t common = -1;
  detail::require_same_data(context, first, common);
  detail::require_same_data(context, second, common);
  const Real a = detail::log_evidence_of(first);
  const Real b = detail::log_evidence_of(second);
  detail::check_log_weight(a).in("the first log evidence").require(context);
  detail::check_log_weight(b).in("the second log evidence").require(context);
  detail::refuse_if(!detail::is_finite(a) && !detail::is_finite(b), context,
                    "the data is impossible under both models");
  return a - b;
}

template <detail::Evidence A, detail::Evidence B>
[[nodiscard]] detail::EvidenceReal<A, B> bayes_factor(const A& first, const B& second) {
  return std::exp(log_bayes_factor(first, second));
}

/// The posterior probabilities of models with equal prior probabilities. Each is given as a log
/// evidence or a `Model`.
template <std::ranges::input_range Range = std::initializer_list<double>,
          std::floating_point Real = detail::EvidenceReal<detail::Element<Range>>>
[[nodiscard]] std::vector<Real> model_probabilities(Range&& models) {
  constexpr std::string_view context = "model_probabilities";
  const auto logs = detail::read_log_evidences<Real>(context, models);
  return detail::Shares<Real>::from_logs(context, "log evidence", logs).values;
}

/// The same, from prior probabilities or odds.
template <std::ranges::input_range Range = std::initializer_list<double>,
          NumberRange Priors = std::initializer_list<double>,
          std::floating_point Real = detail::EvidenceReal<detail::Element<Range>>>
[[nodiscard]] std::vector<Real> model_probabilities(Range&& models, Priors&& priors) {
  constexpr std::string_view context = "model_probabilities";
  const auto evidences = detail::read_log_evidences<Real>(context, models);
  std::vector<Real> logs = detail::Shares<Real>::from_weights(context, "prior", priors).logs;
  detail::check_size("the number of priors", std::ssize(logs), std::ssize(evidences))
      .require(context);
  const auto alone = detail::Shares<Real>::from_logs(context, "log evidence", evidences);
  for (std::size_t i = 0; i < logs.size(); ++i) {
    logs[i] += alone.logs[i];
  }
  return detail::Shares<Real>::from_logs(context, "log evidence with a prior above 0", logs).values;
}

}  // namespace conjugate

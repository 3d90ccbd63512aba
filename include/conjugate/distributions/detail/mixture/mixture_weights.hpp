/// \file
/// The weights of a mixture, or the probabilities of some models.
#pragma once

#include <concepts>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/ranges.hpp>
#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
constexpr Status check_log_weight(Real x) noexcept {
  return is_nan(x) || (!is_finite(x) && x > 0) ? Status{x, "it must be finite or -inf"} : Status{};
}

/// Numbers that add up to 1, and their logs, which do not underflow.
template <std::floating_point Real>
struct Shares {
  std::vector<Real> values;
  std::vector<Real> logs;

  template <NumberRange Range>
  static Shares from_weights(std::string_view context, const char* field, Range& range) {
    std::vector<Wide<Real>> weights;
    DoubleDouble<Wide<Real>> sum;
    for (const Element<Range> weight : range) {
      check_nonnegative(weight).in(field).at(std::ssize(weights)).require(context);
      sum += weights.emplace_back(static_cast<Wide<Real>>(weight));
    }
    const auto total = require_positive<Wide<Real>>(context, "the sum of the weights", sum.value());
    Shares shares;
    for (const Wide<Real> weight : weights) {
      shares.values.push_back(static_cast<Real>(weight / total));
      shares.logs.push_back(weight > 0 ? static_cast<Real>(log_ratio(weight, total))
                                       : -plus_infinity<Real>());
    }
    return shares;
  }

  template <NumberRange Range>
  static Shares from_logs(std::string_view context, const char* field, Range& range) {
    std::vector<Wide<Real>> terms;
    for (const Element<Range> element : range) {
      const auto term = static_cast<Wide<Real>>(element);
      check_log_weight(term).in(field).at(std::ssize(terms)).require(context);
      terms.push_back(term);
    }
    const LogSum<Wide<Real>> sum = log_sum(terms);
    if (!is_finite(sum.value())) {
      fail(ErrorKind::domain, std::string{context} + ": at least one " + field + " must be finite");
    }
    Shares shares;
    for (const Wide<Real> term : terms) {
      shares.values.push_back(static_cast<Real>(std::exp(sum.log_share(term))));
      shares.logs.push_back(static_cast<Real>(sum.log_share(term)));
    }
    return shares;
  }

  /// It keeps their bits. They may have been rounded to `float` on the way.
  static Shares from_both(std::string_view context, std::vector<Real> values,
                          std::vector<Real> logs) {
    static_cast<void>(from_weights(context, "weight", values));
    const Shares implied = from_logs(context, "log weight", logs);
    check_size("the number of log weights", std::ssize(logs), std::ssize(values)).require(context);
    for (std::size_t i = 0; i < values.size(); ++i) {
      require_saved(magnitude(values[i] - implied.values[i]) < Real{1e-6F} &&
                        magnitude(values[i] - std::exp(logs[i])) < Real{1e-6F},
                    "weights", "add up to 1, and agree with their logs");
    }
    return {std::move(values), std::move(logs)};
  }

  template <std::floating_point Other>
  [[nodiscard]] Shares<Other> as() const {
    return {{values.begin(), values.end()}, {logs.begin(), logs.end()}};
  }
};

/// The quantile function of the index: the first whose cumulative weight exceeds u.
template <std::floating_point Real>
std::size_t index_at(const std::vector<Real>& shares, Wide<Real> u) noexcept {
  std::size_t chosen = 0;
  for (std::size_t i = 0; i < shares.size() && u >= 0; ++i) {
    chosen = shares[i] > 0 ? i : chosen;
    u -= shares[i];
  }
  return chosen;
}

}  // namespace conjugate::detail

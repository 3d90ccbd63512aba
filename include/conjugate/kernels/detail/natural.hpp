/// \file
/// The kernel exp(η · Σ T(xᵢ) − n A(η)) of the natural parameters η of an exponential family, whose
/// conjugate prior is a ConjugatePrior.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include <conjugate/core/detail/exact_sum.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/detail/triple_double.hpp>
#include <conjugate/distributions/derived/conjugate_prior.hpp>

namespace conjugate::detail {

/// One observation's statistic.
template <class Statistic>
struct NaturalFactor {
  Statistic statistic;
};

template <NaturalFamily F>
class NaturalKernel {
  using Point = NaturalPoint<F>;
  static constexpr std::size_t size = natural_size<F>;
  using Totals = std::array<TripleDouble<double>, size>;

 public:
  explicit NaturalKernel(F family) : family_{std::move(family)} {}

  [[nodiscard]] double count() const noexcept { return count_.value(); }
  [[nodiscard]] Point totals() const noexcept { return totals_from({}); }

  Status multiply(const NaturalFactor<Point>& factor) {
    NaturalKernel result = *this;
    result.count_ += true;
    for (std::size_t i = 0; i < size; ++i) {
      result.totals_[i].accumulate(part_of(factor.statistic, i));
    }
    return become(result);
  }

  Status multiply(const NaturalKernel& other) {
    NaturalKernel result = *this;
    result.count_ += other.count_;
    for (std::size_t i = 0; i < size; ++i) {
      result.totals_[i] = totals_[i] + other.totals_[i];
    }
    return become(result);
  }

  Status divide(const NaturalKernel& other, double weight_error = 0) {
    NaturalKernel result = *this;
    for (std::size_t i = 0; i < size; ++i) {
      result.totals_[i] = totals_[i] - other.totals_[i];
      result.totals_[i].error_bound += weight_error * magnitude(other.totals_[i].value());
    }
    return result.count_.subtract(other.count_, weight_error) ? become(result) : impossible_removal;
  }

  Status raise(double power) {
    NaturalKernel result = *this;
    result.count_ = count_.times(power);
    for (TripleDouble<double>& total : result.totals_) {
      total = total * power;
    }
    return become(result);
  }

  /// Whether removals have left nine digits: of the sums, or of the posterior under a prior.
  [[nodiscard]] bool is_precise() const noexcept { return is_precise_beside(0, {}); }
  [[nodiscard]] bool is_precise(const ConjugatePrior<F>& prior) const {
    return is_precise_beside(prior.count(), prior.totals());
  }

  Status check_fits(const ConjugatePrior<F>& prior) const {
    if constexpr (!std::is_empty_v<F>) {
      if (!(prior.family() == family_)) {
        return Status{"the prior and the likelihood have different fixed parameters"};
      }
    }
    return {};
  }

  [[nodiscard]] ConjugatePrior<F> posterior(const ConjugatePrior<F>& prior) const {
    check_fits(prior).require(F::name);
    return count() == 0
               ? prior
               : ConjugatePrior<F>{family_, prior.count() + count(), totals_from(prior.totals())};
  }

  /// The ratio of the two normalisers.
  [[nodiscard]] double log_evidence(const ConjugatePrior<F>& prior) const {
    const ConjugatePrior<F> updated = posterior(prior);
    const double result = updated.log_normalizer() - prior.log_normalizer();
    if (count() > 0) {
      DistributionAccess::natural_distribution(updated).require_digits(result);
    }
    return result;
  }

  /// The prior's share in the posterior mean of E[T(X)].
  [[nodiscard]] double prior_weight(const ConjugatePrior<F>& prior) const {
    return count() == 0 ? 1 : prior.count() / (prior.count() + count());
  }

  /// The kernel as a distribution. It throws while that is improper.
  [[nodiscard]] ConjugatePrior<F> normalized(std::string_view /*context*/) const {
    return {family_, count(), totals()};
  }

  [[nodiscard]] Point peak(std::string_view context) const {
    return NaturalDensity<F>{family_, count(), totals()}.precise_mode(context);
  }

  friend bool operator==(const NaturalKernel& a, const NaturalKernel& b) noexcept {
    return a.count_ == b.count_ && a.totals() == b.totals();
  }

  [[nodiscard]] Fields<Field<"count", ExactSum<double>>, Field<"totals", Totals>> fields() const {
    return {count_, totals_};
  }

 private:
  friend Restorer;

  void resume(const ExactSum<double>& count, const Totals& totals) {
    count_ = count;
    totals_ = totals;
  }

  [[nodiscard]] Point totals_from(Point start) const noexcept {
    for (std::size_t i = 0; i < size; ++i) {
      part_of(start, i) = (totals_[i].rounded() + part_of(start, i)).high;
    }
    return start;
  }

  /// A total of either sign may be near 0 by chance, so it is compared with the count too.
  [[nodiscard]] bool is_precise_beside(double prior_count, Point prior_totals) const noexcept {
    bool precise = count_.is_precise(prior_count);
    for (std::size_t i = 0; i < size; ++i) {
      const double scale =
          magnitude(totals_[i].value()) + magnitude(part_of(prior_totals, i)) + count() / 1024;
      precise = precise && totals_[i].error_bound <= removal_tolerance<double> * scale;
    }
    return precise;
  }

  Status become(const NaturalKernel& result) {
    if (!is_finite(result.totals_.front().high) || !is_finite(result.totals_.back().high)) {
      return summary_overflow;
    }
    *this = result;
    return {};
  }

  [[no_unique_address]] F family_;
  ExactSum<double> count_;
  Totals totals_{};
};

}  // namespace conjugate::detail

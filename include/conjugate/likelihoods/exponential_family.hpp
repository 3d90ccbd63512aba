/// \file
/// Any exponential family, given as a `NaturalFamily`, with its natural parameters unknown.
///
///     ConjugatePrior(count, totals), n values  →  ConjugatePrior(count + n, totals + Σ T(x))
///                                              →  ConjugatePredictive
#pragma once

#include <concepts>
#include <string_view>
#include <type_traits>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/distributions/derived/conjugate_predictive.hpp>
#include <conjugate/kernels/detail/natural.hpp>

namespace conjugate {

namespace likelihood {

template <NaturalFamily F>
class ExponentialFamily {
 public:
  static constexpr std::string_view name = F::name;

  ExponentialFamily()
    requires std::default_initializable<F>
  = default;

  /// From the family, or from its one fixed parameter.
  template <class Given>
    requires std::constructible_from<F, const Given&>
  explicit ExponentialFamily(const Given& given) : family_(given) {}

  [[nodiscard]] const F& family() const& noexcept { return family_; }
  [[nodiscard]] F family() const&& { return family(); }

  [[nodiscard]] static constexpr Fields<> fields() noexcept
    requires std::is_empty_v<F>
  {
    return {};
  }

  [[nodiscard]] Fields<Field<"family", F>> fields() const
    requires(!std::is_empty_v<F>)
  {
    return {family_};
  }

  template <std::floating_point Real>
  [[nodiscard]] detail::NaturalKernel<F> kernel() const {
    return detail::NaturalKernel<F>{family_};
  }

  template <Number T>
  Status check(T x) const {
    return detail::check_observation(family_, static_cast<double>(x));
  }

  template <Number T>
  [[nodiscard]] detail::NaturalFactor<detail::NaturalPoint<F>> factor(T x) const {
    return {family_.statistic(static_cast<double>(x))};
  }

  template <Number T>
  [[nodiscard]] double log_constant(T x) const {
    return family_.log_base_measure(static_cast<double>(x));
  }

  [[nodiscard]] static double count_of(const detail::NaturalKernel<F>& kernel) noexcept {
    return kernel.count();
  }

  template <std::same_as<F> Same = F>
  [[nodiscard]] detail::FamilyMember<Same> distribution(
      const detail::NaturalPoint<F>& parameters) const {
    return family_.distribution(parameters);
  }

  [[nodiscard]] ConjugatePredictive<F> predictive(const ConjugatePrior<F>& posterior) const {
    kernel<double>().check_fits(posterior).require(name);
    return ConjugatePredictive<F>{posterior};
  }

 private:
  [[no_unique_address]] F family_;
};

template <NaturalFamily F>
ExponentialFamily(F) -> ExponentialFamily<F>;

}  // namespace likelihood

template <NaturalFamily F, Number T>
struct default_likelihood<ConjugatePrior<F>, T> {
  static likelihood::ExponentialFamily<F> of(const ConjugatePrior<F>& prior) {
    return likelihood::ExponentialFamily<F>{prior.family()};
  }
};

}  // namespace conjugate

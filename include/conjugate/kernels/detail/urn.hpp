/// \file
/// The kernel of draws without replacement from a lot, whose unknown is its number of successes.
/// The conjugate prior is a BetaBinomial. A draw cannot be repeated, so the kernel has no `raise`.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/distributions/discrete/beta_binomial.hpp>
#include <conjugate/kernels/beta.hpp>

namespace conjugate::detail {

template <std::floating_point Real = double>
class UrnKernel {
 public:
  /// The population is −1 if only the prior knows it.
  constexpr explicit UrnKernel(std::int64_t population) noexcept : population_{population} {}

  [[nodiscard]] constexpr Real successes() const noexcept { return drawn_.successes(); }
  [[nodiscard]] constexpr Real failures() const noexcept { return drawn_.failures(); }
  [[nodiscard]] constexpr Real draws() const noexcept { return successes() + failures(); }

  constexpr Status multiply(BetaFactor<std::int64_t> factor) noexcept {
    const Status status =
        check_room(population_, static_cast<Real>(factor.successes + factor.failures));
    return status ? drawn_.multiply(factor) : status;
  }

  constexpr Status multiply(const UrnKernel& other) noexcept {
    const Status status = check_room(population_, other.draws());
    return status ? drawn_.multiply(other.drawn_) : status;
  }

  constexpr Status divide(const UrnKernel& other) noexcept { return drawn_.divide(other.drawn_); }
  constexpr bool clear_if_negligible() noexcept { return drawn_.clear_if_negligible(); }

  /// Whether a lot has room for `more` draws beside these.
  constexpr Status check_room(std::int64_t population, Real more = 0) const noexcept {
    return population < 0 || draws() + more <= static_cast<Real>(population)
               ? Status{}
               : Status{draws() + more, "the lot holds only {} items", population}.in(
                     "the number of draws");
  }

  template <std::floating_point P>
  constexpr Status check_fits(const BetaBinomial<P>& prior) const noexcept {
    return check_room(prior.trials());
  }

  /// It has no predictive, and only refuses more draws than the prior's lot has items.
  struct Lot {
    template <std::floating_point P, class Part>
    static Status multiply(const BetaBinomial<P>& prior, UrnKernel kernel,
                           const Part& part) noexcept {
      kernel.population_ = prior.trials();
      return kernel.multiply(part);
    }
  };

  template <std::floating_point P>
  [[nodiscard]] static Lot predictive_cache(const BetaBinomial<P>& /*prior*/) noexcept {
    return {};
  }

  /// The distribution of the successes among the items that remain.
  template <std::floating_point P>
  [[nodiscard]] constexpr BetaBinomial<P> posterior(const BetaBinomial<P>& prior) const {
    check_room(prior.trials()).require("Hypergeometric");
    return {prior.trials() - floor_up_to(draws(), prior.trials()), prior.alpha() + successes(),
            prior.beta() + failures()};
  }

  /// Under this prior the items are exchangeable tosses, so it is that of a Beta.
  template <std::floating_point P>
  [[nodiscard]] DoubleDouble<Real> log_evidence(const BetaBinomial<P>& prior) const {
    check_room(prior.trials()).require("Hypergeometric");
    return drawn_.log_evidence(Beta<P>{prior.alpha(), prior.beta()});
  }

  /// The posterior if every number of successes was equally likely.
  [[nodiscard]] constexpr BetaBinomial<Real> normalized(std::string_view context) const {
    refuse_if(
        population_ < 0, context,
        "the size of the lot is not known; say likelihood::Hypergeometric{draws, Population{n}}");
    return posterior(BetaBinomial<Real>{population_, 1, 1});
  }

  /// The successes in the whole lot.
  [[nodiscard]] std::int64_t peak(std::string_view context) const {
    static_cast<void>(drawn_.peak(context));
    return normalized(context).mode() + static_cast<std::int64_t>(successes());
  }

  friend constexpr bool operator==(const UrnKernel&, const UrnKernel&) noexcept = default;

  [[nodiscard]] Fields<Field<"drawn", BetaKernel<Real>>> fields() const { return {drawn_}; }

 private:
  friend Restorer;

  template <class Saved>
  void resume(Saved drawn) {
    Restorer::resume(drawn_, drawn);
    check_room(population_).require("Hypergeometric");
  }

  BetaKernel<Real> drawn_;
  std::int64_t population_;
};

}  // namespace conjugate::detail

/// \file
/// Independent conjugate priors are conjugate to independent columns. Each part is updated by its
/// own column, and the marginal likelihoods multiply.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <tuple>
#include <utility>

#include <conjugate/core/expected_log_likelihood.hpp>
#include <conjugate/likelihoods/independent.hpp>
#include <conjugate/priors/detail/independent_caches.hpp>

namespace conjugate {
namespace detail {

template <class Prior, class K>
inline constexpr bool fits_parts = false;

template <class... P, class Real, class... L>
  requires(sizeof...(P) == sizeof...(L))
inline constexpr bool fits_parts<Independent<P...>, IndependentKernel<Real, L...>> =
    (ConjugateTo<P, L> && ...);

template <class Posterior, class L>
concept HasPlugIn = requires(const Posterior& d, const L& likelihood) {
  conjugacy<Posterior, L>::plug_in(d, likelihood);
};

template <class Prior, class L, class K = KernelOf<L, double>>
struct IndependentRule;

/// For any likelihood whose kernel is that of independent columns `Column`.
template <class... P, class L, class... Column>
struct IndependentRule<Independent<P...>, L, IndependentKernel<double, Column...>> {
  using Prior = Independent<P...>;
  static constexpr bool reads_kernel_alone = true;

  template <std::floating_point Real>
  static Independent<PosteriorOf<P, Column, Summary<Column, Wide<Real>>>...> posterior(
      const Prior& prior, const Summary<L, Real>& summary) {
    return [&]<std::size_t... I>(
               std::index_sequence<I...> /*parts*/) -> decltype(posterior(prior, summary)) {
      return decltype(posterior(prior, summary)){
          update(std::get<I>(prior.parts()), std::get<I>(summary.kernel().parts()))...};
    }(std::index_sequence_for<P...>{});
  }

  template <std::floating_point Real>
    requires(HasEvidence<P, Column> && ...)
  static RealOf<Prior> log_evidence(const Prior& prior, const Summary<L, Real>& summary) {
    return whole_evidence<Prior>(summary, relative_evidence(prior, summary));
  }

  template <std::floating_point Real>
    requires(HasEvidence<P, Column> && ...)
  static DoubleDouble<Wide<Real>> relative_evidence(const Prior& prior,
                                                    const Summary<L, Real>& summary) {
    LogProduct<Wide<Real>> product;
    for_each_index<sizeof...(P)>([&](auto i) -> void {
      product += conjugate::log_evidence(widened(std::get<i>(prior.parts())),
                                         std::get<i>(summary.kernel().parts()));
    });
    return product.value();
  }

  template <std::floating_point Real, class... Own>
    requires(HasExpectedLog<P, Column> && ...)
  static DoubleDouble<Real> expected_log(const Prior& posterior,
                                         const IndependentKernel<Real, Own...>& kernel) {
    DoubleDouble<Real> sum;
    for_each_index<sizeof...(P)>([&](auto i) -> void {
      sum += expected_log_of(std::get<i>(posterior.parts()), std::get<i>(kernel.parts()));
    });
    return sum;
  }

  /// The sum over the cells that are present.
  template <std::floating_point Real, class... Own, class... Cells>
    requires(HasExpectedLog<P, Column> && ...)
  static std::optional<DoubleDouble<Real>> expected_log(const Prior& posterior,
                                                        const IndependentKernel<Real, Own...>& none,
                                                        const std::tuple<Cells...>& row) {
    DoubleDouble<Real> sum;
    bool is_good = true;
    for_each_cell(row, [&](auto i, const auto& x) -> void {
      const auto own = expected_log_of_one<Real>(std::get<i>(posterior.parts()),
                                                 std::get<i>(none.parts()).likelihood(), x);
      is_good = is_good && own;
      sum += own.value_or(0);
    });
    return is_good ? std::optional{sum} : std::nullopt;
  }

  static auto predictive(const Prior& posterior, const L& likelihood)
    requires(HasPredictive<P, Column> && ...)
  {
    return joint_of(
        posterior, likelihood,
        []<class Part, class Own>(const Part& part, const Own& column) -> PredictiveOf<Part, Own> {
          return conjugacy<Part, Own>::predictive(part, column);
        });
  }

  static auto plug_in(const Prior& posterior, const L& likelihood)
    requires(HasPlugIn<P, Column> && ...)
  {
    return joint_of(posterior, likelihood,
                    []<class Part, class Own>(const Part& part, const Own& column)
                        -> decltype(conjugacy<Part, Own>::plug_in(part, column)) {
                      return conjugacy<Part, Own>::plug_in(part, column);
                    });
  }

  template <Kernel K>
  static IndependentCache<Prior, K> predictive_cache(const Prior& prior, const L& /*likelihood*/,
                                                     const K& kernel) {
    return {prior, kernel};
  }

  template <Kernel K>
  static bool is_precise(const Prior& prior, const K& kernel) {
    return IndependentCache<Prior, K>{prior, kernel}.is_precise_for(prior, kernel);
  }

  template <std::same_as<L> Same, class Columns = IndependentColumns<Prior, KernelOf<Same, double>>>
    requires(HasColumns<P, Column> && ...)
  static std::optional<Columns> predictive_columns(const Prior& prior, const Same& likelihood) {
    return Columns::of(prior, likelihood.template kernel<double>());
  }

 private:
  /// The likelihood's joint distribution of `of(part, column)` for each part.
  template <class Of>
  static auto joint_of(const Prior& posterior, const L& likelihood, Of of) {
    return [&]<std::size_t... I>(std::index_sequence<I...> /*parts*/)
               -> decltype(likelihood.joint(of(std::declval<P>(), std::declval<Column>())...)) {
      return likelihood.joint(
          of(std::get<I>(posterior.parts()), std::get<I>(likelihood.parts()))...);
    }(std::index_sequence_for<P...>{});
  }
};

}  // namespace detail

template <class... P, Likelihood L>
  requires detail::fits_parts<Independent<P...>, detail::KernelOf<L, double>>
struct conjugacy<Independent<P...>, L> : detail::IndependentRule<Independent<P...>, L> {};

}  // namespace conjugate

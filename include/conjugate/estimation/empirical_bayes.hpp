/// \file
/// Empirical Bayes: the hyperparameters that maximise the marginal likelihood of many groups, each
/// of which has its own parameter.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/detail/support/diagnostics.hpp>
#include <conjugate/estimation/detail/dirichlet_profile.hpp>
#include <conjugate/estimation/detail/gamma_profile.hpp>
#include <conjugate/estimation/detail/normal_profile.hpp>
#include <conjugate/kernels/detail/reciprocal.hpp>

namespace conjugate {

struct Ridge;

template <class Prior>
struct PriorFit {
  Prior prior;
  detail::RealOf<Prior> log_evidence;  ///< Of all the groups, under `prior`.

  /// Whether the marginal likelihood has its maximum at `prior`. If not, the maximum is more
  /// precise than all the data, is on the boundary, or has a rival that is nearly as high.
  bool converged;

  /// Whether the groups differ by no more than chance. `prior` is then about as precise as all of
  /// them together, and no more.
  bool pooled;
};

namespace detail {

inline constexpr std::string_view fit_context = "empirical_bayes";

template <class Prior, template <class> class... Families>
concept InFamily = (std::same_as<Prior, Families<typename Prior::real_type>> || ...);

template <class Prior>
concept Fittable = OnSimplex<Prior> || InFamily<Prior, Beta, Gamma, InverseGamma, Normal>;

template <class Prior, std::floating_point Real = Wide<RealOf<Prior>>>
using ProfileOf = std::conditional_t<
    InFamily<Prior, Gamma, InverseGamma>, GammaProfile<Real>,
    std::conditional_t<InFamily<Prior, Normal>, NormalProfile<Real>, DirichletProfile<Real>>>;

template <class Prior, class L>
concept FitsGroups = Fittable<Prior> && ConjugateTo<Prior, L> &&
                     requires(typename ProfileOf<Prior>::Groups groups,
                              KernelOf<L, double> kernel) { groups.add(kernel); };

/// Collects the sufficient statistics of the groups, and then maximises their profile likelihood.
template <class Prior, std::floating_point Real = Wide<RealOf<Prior>>>
class PriorFitter {
 public:
  explicit PriorFitter(const Prior& start) : start_{start} {
    if constexpr (OnSimplex<Prior>) {
      groups_.categories = static_cast<std::size_t>(start.size());
    }
  }

  template <Likelihood L, std::floating_point R>
  void add(const Summary<L, R>& summary) {
    if constexpr (requires { summary.kernel().check_fits(start_); }) {
      require(summary.kernel().check_fits(start_));
    }
    add_constant(summary);
    groups_.add(summary.kernel());
    ++count_;
  }

  template <Likelihood L, class Range>
  void add_all(const L& likelihood, Range& groups) {
    using Group = Element<Range>;
    const Summary<L, Real> empty{likelihood};
    if constexpr (OnSimplex<Prior> && requires(const Group& group) {
                    { likelihood.factor(group) } -> std::ranges::input_range;
                  }) {
      // Sparse groups cost by their own size, where a summary of each would cost by the categories.
      Summary<L, Real> all = empty;
      require(all.kernel().check_fits(start_));
      for (const Group& group : groups) {
        require(all.try_add(group));
        groups_.add_cells(likelihood.factor(group));
        ++count_;
      }
      add_constant(all);
    } else {
      for (auto&& group : groups) {
        Summary<L, Real> summary = empty;
        require(summary.try_add(group));
        add(summary);
      }
    }
  }

  PriorFit<Prior> fit() && {
    ProfileOf<Prior> profile{std::move(groups_)};
    refuse_if(profile.is_empty(), fit_context, "there must be a group with some data");
    const auto [log_size, kind] = best_size(profile);
    return {prior_at(profile, log_size),
            static_cast<RealOf<Prior>>(is_finite(log_constant_.high)
                                           ? (log_constant_ + profile.fitted_height(log_size)).high
                                           : log_constant_.high),
            kind == Optimum::inside && !profile.lacks_events(), kind == Optimum::pooled};
  }

 private:
  static Prior prior_at(ProfileOf<Prior>& profile, Real log_size) {
    if constexpr (OnSimplex<Prior>) {
      return Prior{profile.alpha(log_size)};
    } else if constexpr (InFamily<Prior, Beta>) {
      const std::vector<Real> alpha = profile.alpha(log_size);
      return {alpha[0], alpha[1]};
    } else if constexpr (InFamily<Prior, InverseGamma>) {
      const Gamma<Real> rate = profile.prior(log_size);
      return {rate.shape(), Scale{rate.rate()}};
    } else {
      return Prior{profile.prior(log_size)};
    }
  }

  template <Likelihood L, std::floating_point R>
  void add_constant(const Summary<L, R>& summary) {
    log_constant_ += SummaryAccess::log_constant(summary.statistic()).template as<Real>();
  }

  void require(const Status& status) const {
    if (!status) [[unlikely]] {
      status.require(std::string{fit_context} + ": group " + std::to_string(count_));
    }
  }

  Prior start_;
  typename ProfileOf<Prior>::Groups groups_;
  DoubleDouble<Real> log_constant_;
  std::int64_t count_ = 0;
};

}  // namespace detail

/// Each group is an observation or a range of them. The start picks the family: `Beta`, `Gamma`,
/// `InverseGamma`, `Normal` or `Dirichlet`. The search is global, so its hyperparameters do not
/// matter.
template <class Prior, Likelihood L, std::ranges::input_range Range>
  requires detail::FitsGroups<Prior, L> && DataOf<detail::Element<Range>, L>
[[nodiscard]] PriorFit<Prior> empirical_bayes(const Prior& start, const L& likelihood,
                                              Range&& groups) {
  detail::PriorFitter<Prior> fitter{start};
  fitter.add_all(likelihood, groups);
  return std::move(fitter).fit();
}

/// The same, where the groups pick their likelihood.
template <class Prior, std::ranges::input_range Range>
  requires(!detail::AnySummary<detail::Element<Range>>) &&
          detail::PicksLikelihood<detail::Element<Range>, Prior> &&
          detail::FitsGroups<Prior, detail::PickedLikelihood<Prior, detail::Element<Range>>>
[[nodiscard]] PriorFit<Prior> empirical_bayes(const Prior& start, Range&& groups) {
  return empirical_bayes(start, detail::DefaultFor<Prior, detail::Element<Range>>::of(start),
                         groups);
}

/// The same, where each group is a summary.
template <class Prior, std::ranges::input_range Range>
  requires detail::AnySummary<detail::Element<Range>> &&
           detail::FitsGroups<Prior, typename detail::Element<Range>::likelihood_type>
[[nodiscard]] PriorFit<Prior> empirical_bayes(const Prior& start, Range&& groups) {
  detail::PriorFitter<Prior> fitter{start};
  for (const detail::Element<Range>& summary : groups) {
    fitter.add(summary);
  }
  return std::move(fitter).fit();
}

template <class Prior, class... Arguments>
  requires(!detail::Fittable<Prior> && !std::same_as<Prior, Ridge>)
void empirical_bayes(const Prior&, Arguments&&...) CONJUGATE_DETAIL_REFUSED_CALL(
    "start from a Beta, Gamma, InverseGamma, Normal or Dirichlet, or a Ridge for a regression");

template <detail::Fittable Prior, class L, class Range>
  requires(!detail::FitsGroups<Prior, L>)
void empirical_bayes(const Prior&, const L&, Range&&)
    CONJUGATE_DETAIL_REFUSED_CALL("the prior is not conjugate to this likelihood");

template <detail::Fittable Prior, std::ranges::input_range Range>
  requires(!detail::AnySummary<detail::Element<Range>> &&
           !detail::PicksLikelihood<detail::Element<Range>, Prior>)
void empirical_bayes(const Prior&, Range&&) CONJUGATE_DETAIL_REFUSED_CALL(
    "name the likelihood, as in empirical_bayes(start, likelihood::Poisson{}, groups)");

}  // namespace conjugate

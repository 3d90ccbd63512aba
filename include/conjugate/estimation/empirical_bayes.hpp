/// \file
/// The prior under which many groups, each with its own parameter, have the greatest evidence.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/estimation/detail/dirichlet_profile.hpp>
#include <conjugate/estimation/detail/gamma_profile.hpp>
#include <conjugate/estimation/detail/normal_profile.hpp>
#include <conjugate/kernels/beta.hpp>
#include <conjugate/kernels/detail/reciprocal.hpp>

namespace conjugate {

template <class Prior>
struct PriorFit {
  Prior prior;
  detail::RealOf<Prior> log_evidence;  ///< Of all the groups, under `prior`.

  /// Whether the evidence has its maximum at `prior`. If not, the maximum claims more than the data
  /// can show, is a limit that is no distribution, or has a rival that is nearly as high.
  bool converged;

  /// Whether the groups differ by no more than chance. `prior` is then about as precise as all of
  /// them together, and no more.
  bool pooled;
};

namespace detail {

inline constexpr std::string_view fit_context = "empirical_bayes";

/// Gathers the groups' kernels for the profile of a family, and names the member that it finds.
template <class Prior, std::floating_point Real = Wide<RealOf<Prior>>>
struct Groups {};

template <std::floating_point P, std::floating_point Real>
struct Groups<Beta<P>, Real> {
  using Profile = ShareProfile<Real>;
  GroupedCounts<Real> data{2};

  explicit Groups(const Beta<P>& /*start*/) {}

  template <std::floating_point R>
  Real add(const BetaKernel<R>& kernel) {
    data.add(0, static_cast<Real>(kernel.successes()));
    data.add(1, static_cast<Real>(kernel.failures()));
    data.end_group();
    return 0;
  }

  static Beta<P> member(Profile& profile, Real log_size) {
    const std::vector<Real> alpha = profile.alpha(log_size);
    return {alpha[0], alpha[1]};
  }
};

template <OnShares Prior, std::floating_point Real>
struct Groups<Prior, Real> {
  using Profile = ShareProfile<Real>;
  GroupedCounts<Real> data;

  explicit Groups(const Prior& start) : data{static_cast<std::size_t>(start.size())} {}

  template <Kernel K>
  Real add(const K& kernel) {
    for (std::int64_t j = 0; j < kernel.size(); ++j) {
      data.add(j, static_cast<Real>(kernel.count(j)));
    }
    data.end_group();
    return 0;
  }

  template <std::ranges::input_range Cells>
  void add_cells(const Cells& cells) {
    for (const auto [category, count] : cells) {
      data.add(category, static_cast<Real>(count));
    }
    data.end_group();
  }

  static Prior member(Profile& profile, Real log_size) { return Prior{profile.alpha(log_size)}; }
};

template <std::floating_point P, std::floating_point Real>
struct Groups<Gamma<P>, Real> {
  using Profile = RateProfile<Real>;
  std::vector<typename Profile::Group> data;

  template <class Start>
  explicit Groups(const Start& /*start*/) {}

  template <std::floating_point R>
  Real add(const GammaKernel<R>& kernel) {
    data.push_back({static_cast<Real>(kernel.count()), static_cast<Real>(kernel.exposure())});
    return 0;
  }

  static Gamma<P> member(Profile& profile, Real log_size) {
    return Gamma<P>{profile.prior(log_size)};
  }
};

template <std::floating_point P, std::floating_point Real>
struct Groups<InverseGamma<P>, Real> : Groups<Gamma<P>, Real> {
  using Groups<Gamma<P>, Real>::Groups;

  static InverseGamma<P> member(RateProfile<Real>& profile, Real log_size) {
    const Gamma<Real> rate = profile.prior(log_size);
    return {rate.shape(), Scale{rate.rate()}};
  }
};

template <std::floating_point P, std::floating_point Real>
struct Groups<Normal<P>, Real> {
  using Profile = MeanProfile<Real>;
  std::vector<typename Profile::Group> data;

  explicit Groups(const Normal<P>& /*start*/) {}

  /// Returns the log of the part of the kernel that the profile does not keep.
  template <std::floating_point R>
  Real add(const NormalMeanKernel<R>& kernel) {
    if (kernel.precision() == 0) {
      return 0;
    }
    data.push_back({static_cast<Real>(kernel.mean()), static_cast<Real>(1 / kernel.precision())});
    return static_cast<Real>(-kernel.squares() / 2);
  }

  static Normal<P> member(Profile& profile, Real log_size) {
    return Normal<P>{profile.prior(log_size)};
  }
};

template <class Prior, class L>
concept FitsGroups =
    ConjugateTo<Prior, L> &&
    requires(Groups<Prior> groups, KernelOf<L, double> kernel) { groups.add(kernel); };

template <class Prior, std::floating_point Real = Wide<RealOf<Prior>>>
class PriorFitter {
 public:
  explicit PriorFitter(const Prior& start) : start_{start}, groups_{start} {}

  template <Likelihood L, std::floating_point R>
  void add(const Summary<L, R>& summary) {
    if constexpr (requires { summary.kernel().check_fits(start_); }) {
      require(summary.kernel().check_fits(start_));
    }
    add_constant(summary);
    log_constant_ += groups_.add(summary.kernel());
    ++count_;
  }

  template <Likelihood L, class Range>
  void add_all(const L& likelihood, Range& groups) {
    using Group = Element<Range>;
    const Summary<L, Real> empty{likelihood};
    if constexpr (requires(const Group& group) { groups_.add_cells(likelihood.factor(group)); }) {
      // These cost by their own size, where a summary of each would cost by the categories.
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
    typename Groups<Prior>::Profile profile{std::move(groups_.data)};
    if (profile.is_empty()) {
      Status{"there must be a group with some data"}.require(fit_context);
    }
    const auto [log_size, kind] = best_size(profile);
    return {Groups<Prior>::member(profile, log_size),
            static_cast<RealOf<Prior>>(is_finite(log_constant_.high)
                                           ? (log_constant_ + profile.fitted_height(log_size)).high
                                           : log_constant_.high),
            kind == Optimum::inside && !profile.lacks_events(), kind == Optimum::pooled};
  }

 private:
  template <Likelihood L, std::floating_point R>
  void add_constant(const Summary<L, R>& summary) {
    const auto [high, low] = SummaryAccess::log_constant(summary);
    log_constant_ += DoubleDouble<Real>{static_cast<Real>(high), static_cast<Real>(low)};
  }

  void require(const Status& status) const {
    if (!status) [[unlikely]] {
      status.require(std::string{fit_context} + ": group " + std::to_string(count_));
    }
  }

  Prior start_;
  Groups<Prior> groups_;
  DoubleDouble<Real> log_constant_;
  std::int64_t count_ = 0;
};

}  // namespace detail

/// Each group is an observation or a range of them. The start picks the family: `Beta`, `Gamma`,
/// `InverseGamma`, `Normal` or `Dirichlet`. The search is global, so its parameters do not matter.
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

}  // namespace conjugate

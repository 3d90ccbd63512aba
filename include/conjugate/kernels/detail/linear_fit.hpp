/// \file
/// What rows say with no proper prior: least squares, and the posteriors under `Flat` and
/// `Jeffreys`.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <conjugate/kernels/detail/square_root_information.hpp>

namespace conjugate::detail {

/// An improper prior on the noise of q outputs: flat in its covariance, the independence form of
/// Jeffreys' prior, or flat in its precision. Each adds this many times q + 1 degrees of freedom.
enum class NoisePrior : std::int8_t { flat = -1, jeffreys = 0, flat_in_precision = 1 };

/// Throws unless the rows fix every coefficient.
template <std::derived_from<AnyRegressionStatistic> Sums>
void require_full_rank(std::string_view context, const Sums& sums) {
  refuse_if(sums.count() == 0, context,
            "the coefficients are not determined until there are observations");
  if (const std::int64_t column = sums.first_dependent(sums.inputs()); column >= 0) {
    fail(ErrorKind::domain,
         std::string{context}
             .append(": column ")
             .append(to_text(static_cast<long double>(column)))
             .append(" (from 0) is collinear with those before it, so its coefficient is not "
                     "determined; drop it, add rows or use a proper prior"));
  }
}

template <int Inputs, int Outputs, std::derived_from<AnyRegressionStatistic> Sums>
auto least_squares_fit(std::string_view context, const Sums& sums)
    -> SquareRootInformation<decltype(sums.count()), Inputs, Outputs> {
  require_full_rank(context, sums);
  return {sums, 0};
}

/// Throws unless there are more than `too_few` rows, whose residuals vary in every direction.
template <std::derived_from<AnyRegressionStatistic> Sums, std::floating_point Real>
void require_residuals(std::string_view context, const Sums& sums, Real too_few) {
  if (sums.count() <= too_few) {
    Status{sums.count(), "the posterior is improper until there are more than {}", too_few}
        .in("the number of observations")
        .require(context);
  }
  require_full_rank(context, sums);
  if (const std::int64_t column = sums.first_dependent(sums.inputs() + sums.outputs());
      column >= 0) {
    fail(ErrorKind::domain, std::string{context}
                                .append(Sums::kind == RowKind::vectors ? ": column " : ": output ")
                                .append(to_text(static_cast<long double>(column - sums.inputs())))
                                .append(Sums::kind == RowKind::vectors
                                            ? " (from 0) is constant, or collinear with those "
                                              "before it, so the covariance would be singular"
                                            : " (from 0) is fitted exactly, so the noise would be "
                                              "0; least_squares gives the coefficients"));
  }
}

/// By how much the degrees of freedom fall short of the rows: by p, under Jeffreys' prior.
template <std::derived_from<AnyRegressionStatistic> Sums>
std::int64_t lost_dof(const Sums& sums, NoisePrior prior) noexcept {
  return std::max<std::int64_t>(sums.inputs(), 0) -
         static_cast<std::int64_t>(prior) * (std::max<std::int64_t>(sums.outputs(), 1) + 1);
}

/// The posterior of a prior that is flat in the coefficients.
template <class Information, std::derived_from<AnyRegressionStatistic> Sums>
Information improper_posterior(std::string_view context, const Sums& sums, NoisePrior prior) {
  using Real = decltype(sums.count());
  const auto lost = static_cast<Real>(lost_dof(sums, prior));
  const auto outputs = static_cast<Real>(std::max<std::int64_t>(sums.outputs(), 1));
  require_residuals(context, sums, std::max(lost + outputs - 1, Real{0}));
  return {sums, sums.count() - lost};
}

/// The predictive cache under an improper prior, whose posterior is the kernel's own factor.
struct ImproperPredictive {
  static constexpr bool depends_on_data = false;
  NoisePrior noise;

  /// The test for collinear columns costs more than O(d²), so it declines unless they are plainly
  /// apart.
  template <class Prior, std::floating_point Real, int Inputs, int Outputs, RowKind Kind,
            ManyRows Table>
  [[nodiscard]] std::optional<Real> log_predictive(
      const Prior& /*prior*/, const RegressionStatistic<Real, Inputs, Outputs, Kind>& sums,
      const Table& table) const {
    const Real dof = sums.count() - static_cast<Real>(lost_dof(sums, noise));
    if (sums.count() == 0 || dof <= static_cast<Real>(sums.outputs() - 1) ||
        !sums.is_plainly_regular()) {
      return std::nullopt;
    }
    return SquareRootInformation<Real, Inputs, Outputs>{sums, dof}.row_log_predictive(
        table.slice(0, table.count()));
  }
};

}  // namespace conjugate::detail

/// \file
/// The distribution of X + c, for a number c.
#pragma once

#include <string_view>
#include <utility>

#include <conjugate/distributions/comparable.hpp>
#include <conjugate/distributions/detail/continuous.hpp>

namespace conjugate::detail {

template <ContinuousDistribution D>
class Offset : public Continuous<Offset<D>, RealOf<D>> {
  using Real = RealOf<D>;
  using Wide = detail::Wide<Real>;

 public:
  static constexpr std::string_view name = "Offset";

  template <Number T>
  Offset(D base, T offset)
      : base_{std::move(base)}, offset_{require_finite<Real>(name, "offset", offset)} {}

  [[nodiscard]] Fields<Field<"base", D>, Field<"offset", Real>> fields() const {
    return {base_, offset_};
  }

  [[nodiscard]] Interval<Real> support() const {
    return {base_.support().lower + offset_, base_.support().upper + offset_};
  }

  [[nodiscard]] Real mean() const { return base_.mean() + offset_; }
  [[nodiscard]] Real variance() const { return base_.variance(); }

 private:
  friend DistributionAccess;
  static constexpr bool costly_quantiles = DistributionAccess::has_costly_quantiles<D>();

  [[nodiscard]] Wide log_density(Wide x) const { return base_.log_pdf(x - offset_); }

  [[nodiscard]] Tail<Wide> tail(Wide x) const {
    return precise_tail([&](Side side) -> Wide { return log_tail(base_, x - offset_, side); },
                        Wide{-0.5});
  }

  [[nodiscard]] Wide inverse(TailProbability<Wide> level) const {
    return tail_quantile(base_, level) + offset_;
  }

  D base_;
  Real offset_;
};

}  // namespace conjugate::detail

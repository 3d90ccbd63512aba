/// \file
/// The entropy of a mixture of many Normals, Betas or Gammas. With g the density of the coordinate
/// u under the family's link, it is −∫ g log g du + E log dx/du. The second term has a closed form.
/// The first is a quadrature over t, where u = centre + width × sinh t.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/product_integral.hpp>
#include <conjugate/distributions/detail/on_link_scale.hpp>

namespace conjugate::detail {

/// The density g of a mixture.
template <HasLinkScale D, class Real = RealOf<D>>
class LinkScaleMixture {
 public:
  template <Mixed M>
  explicit LinkScaleMixture(const M& mixture) {
    for_each_component(mixture, [&](const D& d, Real weight, Real log_weight) -> void {
      const OnLinkScale<D> own{d};
      mean_log_slope_ += weight * own.mean_log_slope();
      if (log_weight > -depth) {
        parts_.push_back({own, weight, own.bounds(depth + log_weight)});
      }
    });
  }

  [[nodiscard]] Real pdf(Real u) const noexcept {
    const auto point = LinkPoint<Real>::at(OnLinkScale<D>::link, u);
    Real sum = 0;
    for (const auto& [own, weight, bounds] : parts_) {
      sum += u > bounds.lower && u < bounds.upper ? weight * std::exp(own.log_pdf(point)) : 0;
    }
    return sum;
  }

  /// The weighted median of the components' `bounds` at this depth, on one side.
  [[nodiscard]] Real median_bound(Real own_depth, Real Interval<Real>::* side) const {
    std::vector<std::pair<Real, Real>> weighted;
    weighted.reserve(parts_.size());
    for (const Part& part : parts_) {
      weighted.emplace_back(part.own.bounds(own_depth).*side, part.weight);
    }
    std::ranges::sort(weighted);
    Real below = 0;
    for (const auto& [bound, weight] : weighted) {
      below += weight;
      if (below > Real{0.5}) {
        return bound;
      }
    }
    return weighted.back().first;
  }

  [[nodiscard]] Interval<Real> bounds() const noexcept {
    Interval<Real> all = parts_.front().bounds;
    for (const Part& part : parts_) {
      all = hull(all, part.bounds);
    }
    return all;
  }

  [[nodiscard]] Real mean_log_slope() const noexcept { return mean_log_slope_; }

 private:
  /// Each component is followed until it leaves out e^−depth of the whole mass.
  static constexpr Real depth = 32;

  struct Part {
    OnLinkScale<D> own;
    Real weight;
    Interval<Real> bounds;
  };

  std::vector<Part> parts_;
  Real mean_log_slope_ = 0;
};

/// To about 1e-8. There is none for a few components, or unless the same nodes find all the mass.
template <Mixed M, class D = typename M::component_type, class Real = RealOf<D>>
std::optional<Real> entropy_of_many(const M& mixture) {
  if (mixture.components().size() <= 16) {
    return std::nullopt;
  }
  const LinkScaleMixture<D> density{mixture};
  const Real centre = density.median_bound(0, &Interval<Real>::lower);
  const Real width = density.median_bound(Real{0.5}, &Interval<Real>::upper) - centre;
  const Real from = std::asinh((density.bounds().lower - centre) / width);
  const Real length = std::asinh((density.bounds().upper - centre) / width) - from;
  if (!is_finite(length)) {
    return std::nullopt;
  }
  std::vector<Real> points;
  for (int i = 0, panels = 2 + static_cast<int>(length / 2); i <= panels; ++i) {
    points.push_back(from + length * static_cast<Real>(i) / static_cast<Real>(panels));
  }
  constexpr Real shift = 40;  // it keeps the integrand positive
  const auto factors = [&]<std::size_t N>(const std::array<Real, N>& t) -> FactorValues<Real, N> {
    FactorValues<Real, N> values{};
    values.first.fill(1);  // at the ends of the panels, so that every one is sampled
    values.second.fill(shift);
    values.companion.fill(1);
    for (std::size_t k = 0; N > 1 && k < N; ++k) {
      const Real height = width * density.pdf(centre + width * std::sinh(t[k]));
      values.first[k] = height * std::cosh(t[k]);
      values.second[k] -= height > 0 ? std::log(height) : 0;
    }
    return values;
  };
  const auto integral = ProductIntegral<Real>::of(factors, points, Real{1e-9});
  if (!integral.is_within(Real{1e-7}) || magnitude(integral.companion - 1) > Real{3e-8}) {
    return std::nullopt;
  }
  return integral.value - shift * integral.companion + std::log(width) + density.mean_log_slope();
}

}  // namespace conjugate::detail

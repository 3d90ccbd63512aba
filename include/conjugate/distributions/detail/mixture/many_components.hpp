/// \file
/// Integrals over a mixture of many Normals, Betas or Gammas, of functions that themselves cost a
/// pass over the components. They run over the coordinate u of the family's link, by a quadrature
/// over t, where u = centre + width × sinh t.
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

/// The density g of the coordinate of a mixture.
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

  /// About the median and the standard deviation of a typical component.
  [[nodiscard]] std::pair<Real, Real> centre_and_width() const {
    const Real centre = median_bound(0, &Interval<Real>::lower);
    return {centre, median_bound(Real{0.5}, &Interval<Real>::upper) - centre};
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

  std::vector<Part> parts_;
  Real mean_log_slope_ = 0;
};

/// E f(u, g(u)), to about 1e-8 of `offset` + f, which must be positive. There is none
/// unless the same nodes find all the mass.
template <HasLinkScale D, class Function, class Real = RealOf<D>>
std::optional<Real> mean_over_many(const LinkScaleMixture<D>& density, Function f, Real offset) {
  const auto [centre, width] = density.centre_and_width();
  const Real from = std::asinh((density.bounds().lower - centre) / width);
  const Real length = std::asinh((density.bounds().upper - centre) / width) - from;
  if (!is_finite(length)) {
    return std::nullopt;
  }
  std::vector<Real> points;
  for (int i = 0, panels = 2 + static_cast<int>(length / 2); i <= panels; ++i) {
    points.push_back(from + length * static_cast<Real>(i) / static_cast<Real>(panels));
  }
  const auto factors = [&, middle = centre, unit = width]<std::size_t N>(
                           const std::array<Real, N>& t) -> FactorValues<Real, N> {
    FactorValues<Real, N> values{};
    values.first.fill(1);  // at the ends of the panels, so that every one is sampled
    values.second.fill(offset);
    values.companion.fill(1);
    for (std::size_t k = 0; N > 1 && k < N; ++k) {
      const Real u = middle + unit * std::sinh(t[k]);
      const Real height = density.pdf(u);
      values.first[k] = height * unit * std::cosh(t[k]);
      values.second[k] += height > 0 ? f(u, height) : 0;
    }
    return values;
  };
  const auto integral = ProductIntegral<Real>::of(factors, points, Real{1e-9});
  if (!integral.is_within(Real{1e-7}) || magnitude(integral.companion - 1) > Real{3e-8}) {
    return std::nullopt;
  }
  return integral.value - offset * integral.companion;
}

/// −∫ g log g du + E log dx/du, of which the second term has a closed form.
template <Mixed M, class D = typename M::component_type, class Real = RealOf<D>>
std::optional<Real> entropy_of_many(const M& mixture) {
  if (mixture.components().size() <= few_components) {
    return std::nullopt;
  }
  const LinkScaleMixture<D> density{mixture};
  const Real width = density.centre_and_width().second;
  const auto surprisal = [width](Real /*u*/, Real height) -> Real {
    return -std::log(width * height);
  };
  const std::optional<Real> mean = mean_over_many(density, surprisal, Real{40});
  return mean ? std::optional{*mean + std::log(width) + density.mean_log_slope()} : std::nullopt;
}

}  // namespace conjugate::detail

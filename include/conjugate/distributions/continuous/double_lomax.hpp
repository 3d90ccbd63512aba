/// \file
/// DoubleLomax(a, location μ, scale b): the density a (1 + |x − μ|/b)^(−a − 1)/(2b), so that
/// |X − μ| is Lomax(a, b). It is a Laplace whose rate is Gamma(a, rate b).
#pragma once

#include <concepts>
#include <numbers>
#include <string_view>

#include <conjugate/distributions/continuous/lomax.hpp>
#include <conjugate/distributions/detail/transforms.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class DoubleLomax : public detail::OnRealLine<DoubleLomax<Real>, Real> {
 public:
  static constexpr std::string_view name = "DoubleLomax";

  template <Number A, Number M, Number S>
  constexpr DoubleLomax(A shape, M location, Scale<S> scale)
      : shape_{detail::require_shape<Real>(name, "shape", shape)},
        location_{detail::require_finite<Real>(name, "location", location)},
        scale_{detail::require_positive<Real>(name, "scale", scale.value)} {}

  template <Number A, Number M, Number S>
  DoubleLomax(A, M, S)
      CONJUGATE_DETAIL_REFUSED("Rate or Scale? Say Scale, as in DoubleLomax{3, 0, Scale{2}}");

  [[nodiscard]] constexpr Real shape() const noexcept { return shape_; }
  [[nodiscard]] constexpr Real location() const noexcept { return location_; }
  [[nodiscard]] constexpr Real scale() const noexcept { return scale_; }
  [[nodiscard]] constexpr Fields<Field<"shape", Real>, Field<"location", Real>,
                                 Field<"scale", Real, Scale>>
  fields() const {
    return {shape_, location_, scale_};
  }

  /// Throws unless the shape exceeds 1.
  [[nodiscard]] constexpr Real mean() const {
    detail::refuse_if(shape_ <= 1, name, "shape", shape_,
                      "the mean and the variance are defined only above 1");
    return location_;
  }

  /// Infinite for a shape up to 2, and throws where the mean does.
  [[nodiscard]] constexpr Real variance() const {
    static_cast<void>(mean());
    return shape_ > 2 ? 2 * (scale_ / (shape_ - 1)) * (scale_ / (shape_ - 2))
                      : detail::plus_infinity<Real>();
  }

  [[nodiscard]] constexpr Real mode() const noexcept { return location_; }
  [[nodiscard]] Real entropy() const {
    return static_cast<Real>(transform().base.entropy() + std::numbers::ln2_v<Wide>);
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] detail::TwoSided<Lomax<Wide>> transform() const {
    return {{shape_, Scale{scale_}}, location_};
  }

  Real shape_;
  Real location_;
  Real scale_;
};

template <Number A, Number M, Number S>
DoubleLomax(A, M, Scale<S>) -> DoubleLomax<detail::DeducedReal<A, M, S>>;

}  // namespace conjugate

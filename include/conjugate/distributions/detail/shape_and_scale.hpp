/// \file
/// The parameters of a distribution that has a shape and a scale, and no more.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/core/parameters.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
class ShapeAndScale {
 public:
  [[nodiscard]] constexpr Real shape() const noexcept { return shape_; }
  [[nodiscard]] constexpr Real scale() const noexcept { return scale_; }
  [[nodiscard]] constexpr Fields<Field<"shape", Real>, Field<"scale", Real, Scale>> fields() const {
    return {shape_, scale_};
  }

 protected:
  template <Number A, Number S>
  constexpr ShapeAndScale(std::string_view context, A shape, Scale<S> scale)
      : shape_{require_shape<Real>(context, "shape", shape)},
        scale_{require_positive<Real>(context, "scale", scale.value)} {}

  Real shape_;
  Real scale_;
};

}  // namespace conjugate::detail

/// \file
/// An improper prior on the spread of a hierarchical model.
#pragma once

#include <string_view>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/fields.hpp>

namespace conjugate {

/// The density x^exponent for x > 0, which is no distribution. `PowerLaw{0}` is `Flat`.
class PowerLaw {
 public:
  static constexpr std::string_view name = "PowerLaw";

  template <Number T>
  constexpr explicit PowerLaw(T exponent)
      : exponent_{detail::require_finite<double>(name, "exponent", exponent)} {}

  [[nodiscard]] constexpr double exponent() const noexcept { return exponent_; }
  [[nodiscard]] constexpr Fields<Field<"exponent", double>> fields() const { return {exponent_}; }

 private:
  double exponent_;
};

}  // namespace conjugate

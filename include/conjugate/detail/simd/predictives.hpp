/// \file
/// The log predictive densities that have a SIMD loop over many models, each as the prior and the
/// observation that the loop needs. Each model's sums come from columns, in the order given here.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail::simd {

/// Column j starts at j × stride. `low` is null if it would hold only zeros.
struct Columns {
  const double* high;
  const double* low;
  const double* derived;
  std::size_t stride;
};

/// (Γ(a + ½)/Γ(a))² = y Σ cᵢ y^(−2i) for y = a − ¼, to full precision from a = 8 up. It is the
/// exponential of DLMF 5.11.8.
inline constexpr double gamma_ratio_from = 8;
inline constexpr std::array<double, 8> gamma_ratio_series{1,
                                                          1.0 / 32,
                                                          -9.0 / 2048,
                                                          153.0 / 65536,
                                                          -21429.0 / 8388608,
                                                          1268343.0 / 268435456,
                                                          -227803437.0 / 17179869184,
                                                          28918062729.0 / 549755813888};

/// λᵏ e^(−λt) under Gamma(shape + Σk, rate + Σt). Unless `by_product`, it is less its maximum.
struct GammaPredictive {
  double shape;
  double rate;
  double count;
  double exposure;
  bool by_product;
};

/// Π θⱼ^kⱼ under Dirichlet(α + Σk), for the cells j that have a `category` and a `count`. The
/// columns from `first_total` to `last_total` add up to all the counts. Unless `by_product`, it is
/// less its maximum.
template <class Cell>
struct PolyaPredictive {
  std::span<const Cell> cells;
  const double* alpha;
  double concentration;
  double trials;
  std::size_t first_total;
  std::size_t last_total;
  bool by_product;
};

/// For these, the columns are Σw, Σw(x − m) and Σw(x − m)², where m is the prior's location, and
/// `deviation` is the observation less m.
struct NormalMeanPredictive {
  double prior_precision;
  double precision;
  DoubleDouble<double> deviation;
};

struct StudentPredictive {
  double kappa;
  double shape;
  double scale;
  DoubleDouble<double> deviation;
};

/// constant − power × log(1 + Σ wⱼ zⱼ²), where L z = deviation − mean and L is unit lower
/// triangular. The derived values are the constant and the power, and then for each j: the high and
/// low parts of the mean, wⱼ, and row j of L.
struct VectorPredictive {
  static constexpr std::size_t most_size = 32;
  std::span<const DoubleDouble<double>> deviation;
};

}  // namespace conjugate::detail::simd

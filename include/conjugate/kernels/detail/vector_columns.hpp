/// \file
/// The `PredictiveColumns` of normal vectors under NormalInverseWishart(m, κ, ν, Ψ):
///
///     n,   S = Σ(x − m),   the lower triangle of Q = Σ(x − m)(x − m)′.
///
/// The posterior's scale is Ψ + Q − SS′/(κ + n). Its Cholesky factor is worked out afresh after
/// each change, so no error gathers in it.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/detail/tables.hpp>
#include <conjugate/core/predictive_columns.hpp>
#include <conjugate/detail/numerics/linear_algebra/ldlt.hpp>
#include <conjugate/detail/numerics/linear_algebra/updatable_ldlt.hpp>
#include <conjugate/detail/numerics/special/stirling.hpp>

namespace conjugate::detail {

template <class K, std::same_as<double> Real = double>
class VectorColumns {
  using Sum = DoubleDouble<Real>;
  static constexpr int fixed_columns = K::Factor::Square::RowsAtCompileTime;  // d + 1, or −1
  static constexpr std::size_t most =
      std::min(static_cast<std::size_t>(fixed_columns - 1), simd::VectorPredictive::most_size);
  using Triangle = std::array<Real, most*(most + 1) / 2>;  // by rows

 public:
  /// Nothing for a size at which a factorisation costs more than a rank-one update.
  template <class Prior>
  static std::optional<VectorColumns> of(const Prior& prior) {
    if (std::cmp_greater(prior.size(), most) || !fit_columns(prior.kappa(), prior.dof())) {
      return std::nullopt;
    }
    VectorColumns columns{prior};
    for (std::size_t j = 0; j < columns.d(); ++j) {
      if (!fit_columns(1 + magnitude(columns.location_[j]), columns.scale_[at(j, j)])) {
        return std::nullopt;
      }
    }
    return columns;
  }

  [[nodiscard]] std::size_t size() const noexcept { return 1 + d() + scale_.size(); }
  [[nodiscard]] std::size_t derived_size() const noexcept { return 2 + 2 * d() + scale_.size(); }

  template <ManyRows Table, class Add>
  [[nodiscard, gnu::always_inline]] bool terms(const Table& table, Add add) const {
    std::array<Sum, most> gaps;
    if (!read(table, gaps)) {
      return false;
    }
    add({0, 1, 1});
    for (std::size_t j = 0; j < d(); ++j) {
      add({1 + j, gaps[j]});
      for (std::size_t k = 0; k < j; ++k) {
        add({product_column(j, k), gaps[j] * gaps[k]});
      }
      add({product_column(j, j), gaps[j] * gaps[j], scale_[at(j, j)]});
    }
    return true;
  }

  /// U′DU is the sum over the rows of U, of which the first is (1, mean).
  template <class Add>
  [[nodiscard]] bool terms(const K& kernel, Add add) const {
    const auto& factor = kernel.factor();
    if (kernel.count() == 0 || std::cmp_not_equal(factor.size(), d() + 1)) {
      return kernel.count() == 0;
    }
    const auto entry = [&](std::int64_t row, std::size_t j) -> Sum {
      const auto column = static_cast<std::int64_t>(j + 1);
      if (row == 0) {
        return factor.entry(0, column) - location_[j];
      }
      return row == column ? 1 : factor.entry(row, column);
    };
    add({0, factor.pivot(0), 1, kernel.removal_error()[0] + kernel.ridge()[0]});
    for (std::size_t j = 0; j < d(); ++j) {
      add({1 + j, factor.pivot(0) * entry(0, j)});
      for (std::size_t k = 0; k <= j; ++k) {
        Sum sum;
        for (std::int64_t row = 0; std::cmp_less_equal(row, k + 1); ++row) {
          sum = sum + factor.pivot(row) * entry(row, j) * entry(row, k);
        }
        const auto column = static_cast<std::int64_t>(j + 1);
        add({product_column(j, k), sum, k == j ? scale_[at(j, j)] : 0,
             kernel.removal_error()[column] + kernel.ridge()[column]});
      }
    }
    return true;
  }

  /// Rounding can push a singular scatter below 0, so it gets the least ridge that mends that.
  [[nodiscard]] K kernel(const ColumnView& sums) const {
    K result;
    if (sums[0].high > 0) {
      const auto size = static_cast<std::int64_t>(d() + 1);
      typename K::Factor factor{size};
      auto ridge = std::remove_cvref_t<decltype(result.ridge())>::Zero(size).eval();
      auto error = ridge;
      for (Real level = 0; !fill_factor(sums, level, factor, ridge);
           level = 256 * level + 0x1p-104) {
        require_saved(level < 1e-6, "sums", "be those of some data");
      }
      for (std::int64_t j = 1; j < size; ++j) {
        error[j] = column_step_error *
                   scale_[at(static_cast<std::size_t>(j - 1), static_cast<std::size_t>(j - 1))];
      }
      using Column = std::remove_cvref_t<decltype(result.ridge())>;
      Restorer::resume(
          result,
          Pending<std::int64_t, std::int64_t, ExactSum<Real>, typename K::Factor, Column, Column>{
              {1, size - 1, ExactSum<Real>::of(sums[0]), std::move(factor), ridge, error}});
    }
    return result;
  }

  /// The scatter Q − SS′/n is positive semidefinite, but for rounding.
  [[nodiscard]] bool is_possible(const ColumnView& sums, Real count,
                                 bool /*is_weighted*/) const noexcept {
    Triangle scatter;
    if (count == 0 || sums[0].high == 0) {
      bool is_empty = sums[0].high <= column_tolerance;
      for (std::size_t j = 0; j < d(); ++j) {
        is_empty = is_empty &&
                   sums[product_column(j, j)].high + sums[1 + j].high * sums[1 + j].high / kappa_ <=
                       column_tolerance * scale_[at(j, j)];
      }
      return is_empty;
    }
    centre(sums, 0, scatter);
    for (std::size_t j = 0; j < d(); ++j) {
      scatter[at(j, j)] += column_tolerance * (scale_[at(j, j)] + scatter[at(j, j)]);
    }
    return decompose(scatter, 0);
  }

  /// The values of `simd::VectorPredictive`. With ν′ = ν + n and r = κ′/(κ′ + 1), the constant is
  ///
  ///     log(Γ((ν′ + 1)/2)/Γ((ν′ + 1 − d)/2)) + ½ log det(r Ψ′⁻¹/π)
  bool derive(const ColumnView& sums, Real* out) const noexcept {
    Triangle scale;
    const std::array<Sum, most> means = centre(sums, kappa_, scale);
    for (std::size_t i = 0; i < scale_.size(); ++i) {
      scale[i] += scale_[i];
    }
    if (!decompose(scale, 0x1p-17)) {
      return false;
    }
    const Real share = (kappa_ + sums[0].high) / (kappa_ + sums[0].high + 1);
    Real* next = out + 2 * sums.stride;
    const auto write = [&](Real value) -> void {
      *std::exchange(next, next + sums.stride) = value;
    };
    Real log_determinant = 0;
    Real product = 1;
    for (std::size_t j = 0; j < d(); ++j) {
      const Real weight = share * scale[at(j, j)];
      write(means[j].high);
      write(means[j].low);
      write(weight);
      std::for_each(&scale[at(j, 0)], &scale[at(j, j)], write);
      product *= weight * std::numbers::inv_pi;
      if (j + 1 == d() || product < 1e-200 || product > 1e200) {
        log_determinant += std::log(std::exchange(product, 1));
      }
    }
    const auto half_size = static_cast<Real>(d()) / 2;
    out[sums.stride] = (dof_ + sums[0].high + 1) / 2;
    out[0] = log_rising_factorial((dof_ + 1 - 2 * half_size + sums[0].high) / 2, half_size) +
             log_determinant / 2;
    return true;
  }

  template <ManyRows Table>
  [[nodiscard]] bool add_log_predictive(const Table& table, Sum log_constant,
                                        const ColumnView& sums, std::span<Real> out) const {
    std::array<Sum, most> gaps;
    return read(table, gaps) && add_in_simd(simd::VectorPredictive{std::span(gaps).first(d())},
                                            log_constant.value(), sums, out);
  }

 private:
  template <class Prior>
  explicit VectorColumns(const Prior& prior)
      : d_{static_cast<std::size_t>(prior.size())},
        kappa_{prior.kappa()},
        dof_{prior.dof()},
        location_(prior.location().begin(), prior.location().end()) {
    const auto scale = widened_scale(prior);
    for (std::int64_t j = 0; j < prior.size(); ++j) {
      for (std::int64_t k = 0; k <= j; ++k) {
        scale_.push_back(scale(j, k));
      }
    }
  }

  template <template <class, int> class Family, std::floating_point P, int N>
  static typename Family<Real, N>::matrix_type widened_scale(const Family<P, N>& prior) {
    return Family<Real, N>{prior}.scale();
  }

  /// A dimension that is known at compile time lets the loops unroll.
  [[nodiscard]] std::size_t d() const noexcept { return fixed_columns > 0 ? most : d_; }

  static constexpr std::size_t at(std::size_t j, std::size_t k) noexcept {
    return j * (j + 1) / 2 + k;
  }

  [[nodiscard]] std::size_t product_column(std::size_t j, std::size_t k) const noexcept {
    return 1 + d() + at(j, k);
  }

  /// x − m, for a table of one good row.
  template <ManyRows Table>
  bool read(const Table& table, std::array<Sum, most>& gaps) const noexcept {
    const auto rows = table.slice(0, table.count());
    bool is_good = rows.count() == 1 && std::cmp_equal(rows.outputs.columns, d());
    for (std::size_t j = 0; is_good && j < d(); ++j) {
      gaps[j] = Sum::sum(static_cast<Real>(rows.outputs(rows.first, static_cast<std::int64_t>(j))),
                         -location_[j]);
      is_good = is_finite(gaps[j].high) && magnitude(gaps[j].high) < simd::greatest_moderate;
    }
    return is_good;
  }

  /// Writes Q − SS′/(weight + n), in which the products are exact, and returns S/(weight + n).
  std::array<Sum, most> centre(const ColumnView& sums, Real weight, Triangle& out) const noexcept {
    const Real inverse = 1 / (weight + sums[0].high);
    std::array<Sum, most> shifts;
    std::array<Sum, most> means;
    for (std::size_t j = 0; j < d(); ++j) {
      shifts[j] = sums[1 + j];
      const Real mean = as_rounded(shifts[j].high * inverse);
      const Real residual = fused(-mean, sums[0].high, shifts[j].high) +
                            (shifts[j].low - mean * (sums[0].low + weight));
      means[j] = {mean, residual * inverse};
      for (std::size_t k = 0; k <= j; ++k) {
        const Sum product = sums[product_column(j, k)];
        out[at(j, k)] = fused(-mean, shifts[k].high, product.high) +
                        (product.low - mean * shifts[k].low - residual * means[k].high);
      }
    }
    return means;
  }

  /// Overwrites A = LDL′ by L, with 1/D on the diagonal. It is false unless each pivot exceeds
  /// `least` times its entry of A. Every change calls it, so it is packed, and divides only d
  /// times.
  bool decompose(Triangle& a, Real least) const noexcept {
    std::array<Real, most> floors;
    std::array<Real, most> column;
    for (std::size_t j = 0; j < d(); ++j) {
      floors[j] = std::max(least * a[at(j, j)], 1e-200);
    }
    for (std::size_t k = 0; k < d(); ++k) {
      if (!is_finite(a[at(k, k)]) || a[at(k, k)] <= floors[k]) {
        return false;
      }
      const Real inverse = a[at(k, k)] = 1 / a[at(k, k)];
      for (std::size_t j = k + 1; j < d(); ++j) {
        Real* const row = &a[at(j, 0)];
        column[j] = row[k];
        const Real multiplier = row[k] *= inverse;
        for (std::size_t i = k + 1; i <= j; ++i) {
          row[i] -= multiplier * column[i];
        }
      }
    }
    return true;
  }

  /// The factor of Σ z z′ for z = (1, x), with `level` times the squares as ridge.
  template <class Factor, class Column>
  bool fill_factor(const ColumnView& sums, Real level, Factor& factor, Column& ridge) const {
    const auto size = static_cast<std::int64_t>(d());
    Matrix<Sum> scatter(size, size);
    factor.set_pivot(0, sums[0]);
    for (std::int64_t j = 0; j < size; ++j) {
      const auto own = static_cast<std::size_t>(j);
      const Sum mean = sums[1 + own] / sums[0];
      factor.set_entry(0, j + 1, mean + location_[own]);
      for (std::size_t k = 0; k <= own; ++k) {
        scatter(static_cast<std::int64_t>(k), j) =
            sums[product_column(own, k)] - mean * sums[1 + k];
      }
      ridge[j + 1] = level * (sums[product_column(own, own)].high + scale_[at(own, own)]);
      scatter(j, j) = scatter(j, j) + ridge[j + 1];
    }
    if (factorize(scatter, Vector<Real>::Constant(size, Factor::least_pivot)) < size) {
      return false;
    }
    for (std::int64_t j = 0; j < size; ++j) {
      factor.set_pivot(j + 1, scatter(j, j));
      for (std::int64_t k = j + 1; k < size; ++k) {
        factor.set_entry(j + 1, k + 1, scatter(j, k));
      }
    }
    return true;
  }

  std::size_t d_;
  Real kappa_;
  Real dof_;
  std::vector<Real> location_;
  std::vector<Real> scale_;  // the lower triangle of Ψ
};

}  // namespace conjugate::detail

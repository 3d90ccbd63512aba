/// \file
/// The first steps of a dynamic linear model under a flat prior, which has no covariance. They are
/// taken in square-root information form: rows (x, y) each say that x′θ = y + noise, as in a
/// regression. Known noise is added, but nothing is discounted until the states are determined
/// (West and Harrison 1997, section 4.10).
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>

#include <conjugate/sequential/detail/state_evolution.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
class FlatStart {
 public:
  using Information = UpdatableLdlt<Real, Eigen::Dynamic>;

  /// A predictor may be 0 for a long time, and the other states should not wait for it. So its
  /// coefficient has this variance, which is infinite to every digit.
  static constexpr auto flat_variance = static_cast<Real>(1e140);

  static constexpr bool is_flat(Real variance) noexcept {
    return variance > static_cast<Real>(1e70);
  }

  explicit FlatStart(const StateEvolution<Real>& evolution)
      : inverse_{Matrix<Real>::Identity(evolution.size(), evolution.size())} {
    for (const StateRange states : evolution.moving()) {
      invert(evolution.transition(), states);
    }
  }

  /// G⁻¹.
  [[nodiscard]] const Matrix<Real>& inverse() const noexcept { return inverse_; }

  [[nodiscard]] static Information no_information(const StateEvolution<Real>& evolution) {
    Information none{evolution.size() + 1};
    for (const std::int64_t j : evolution.coefficients()) {
      none.set_pivot(j, 1 / flat_variance);
    }
    return none;
  }

  /// The rows for (ξ, θ(t + 1), y), where θ(t + 1) = G θ(t) + Σ ξₖ xₖ over the terms of known
  /// noise.
  [[nodiscard]] Information with_noise(const StateEvolution<Real>& evolution,
                                       const Information& now) const {
    const std::int64_t size = evolution.size();
    const std::int64_t noises = std::ssize(evolution.known_noise());
    Information joint{noises + size + 1};
    for (std::int64_t k = 0; const auto& term : evolution.known_noise()) {
      joint.set_pivot(k++, 1 / term.weight);
    }
    Vector<Real> scratch;
    for (std::int64_t j = size; j >= 0; --j) {
      Vector<Real> moved = now.row(j);
      evolution.multiply(inverse_.transpose(), moved, scratch);
      typename Information::Row row{joint.size()};
      row.high.tail(size + 1) = moved;
      for (std::int64_t k = 0; const auto& term : evolution.known_noise()) {
        row.high[k++] = -term.x.dot(moved.segment(term.states.first, term.states.size));
      }
      joint.add(row, now.pivot(j));
    }
    return joint;
  }

  /// The rows for (θ(t + 1), y).
  [[nodiscard]] Information evolved(const StateEvolution<Real>& evolution,
                                    const Information& now) const {
    const Information joint = with_noise(evolution, now);
    const std::int64_t size = now.size();
    typename Information::Row pivots{size};
    pivots.high = joint.pivots().high.tail(size);
    pivots.low = joint.pivots().low.tail(size);
    return {pivots, joint.upper_high().bottomRightCorner(size, size),
            joint.upper_low().bottomRightCorner(size, size)};
  }

  /// The states' covariance, once no state's variance inflation factor is above 1e12.
  [[nodiscard]] static std::optional<PositiveDefinite<Real, Eigen::Dynamic>> covariance(
      const Information& rows) {
    constexpr auto most_inflation = static_cast<Real>(1e12);
    const std::int64_t size = rows.size() - 1;
    const Vector<Real> squares = rows.column_squares();
    for (std::int64_t j = 0; j < size; ++j) {
      if (!(squares[j] < most_inflation * rows.pivot(j).high)) {
        return std::nullopt;
      }
    }
    auto inverse = PositiveDefinite<Real, Eigen::Dynamic>{rows, 0, size}.inverse().uninverted();
    for (std::int64_t j = 0; j < size; ++j) {
      if (!(squares[j] * inverse.diagonal(j) < most_inflation)) {
        return std::nullopt;
      }
    }
    return inverse;
  }

  /// Whether the data tells the blocks apart. Until it does, their shares of the observation are
  /// each very uncertain, though their sum is not, and a discount would turn that into lasting
  /// noise. So (1/δ − 1) × (the variance of a block's share − 1) must be at most 1.
  [[nodiscard]] static bool separates_blocks(
      const StateEvolution<Real>& evolution, const Vector<Real>& design,
      const PositiveDefinite<Real, Eigen::Dynamic>& covariance) {
    for (std::size_t b = 0; b < evolution.blocks().size(); ++b) {
      const auto [first, size] = evolution.ranges()[b];
      Vector<Real> f = Vector<Real>::Zero(evolution.size());
      f.segment(first, size) = design.segment(first, size);
      if ((1 / evolution.blocks()[b].discount - 1) * (covariance.quadratic_form(f) - 1) > 1) {
        return false;
      }
    }
    return true;
  }

 private:
  /// Solves GX = I by least squares, for one diagonal block.
  void invert(const Matrix<Real>& g, StateRange states) {
    const auto [first, size] = states;
    Information rows{2 * size};
    for (std::int64_t j = 0; j < size; ++j) {
      typename Information::Row row{2 * size};
      row.high.head(size) = g.row(first + j).segment(first, size).transpose();
      row.high[size + j] = 1;
      rows.add(row, 1);
    }
    const Vector<Real> squares = rows.column_squares();
    for (std::int64_t j = 0; j < size; ++j) {
      refuse_if(
          !(rows.pivot(j).high > static_cast<Real>(1e-24) * squares[j]), dynamic_model,
          "Jeffreys' prior needs a transition matrix that has an inverse; give a proper prior");
      inverse_.col(first + j).segment(first, size) =
          rows.coefficients(size, size + j).high.head(size);
    }
  }

  Matrix<Real> inverse_;
};

}  // namespace conjugate::detail

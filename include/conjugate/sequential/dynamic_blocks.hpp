/// \file
/// The blocks of a dynamic linear model (West and Harrison 1997, chapters 6 to 9). A block's states
/// move as θ(t) = G θ(t − 1) + noise, and it adds F′θ(t) to the observation.
#pragma once

#include <concepts>
#include <cstdint>
#include <numbers>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/sequential/detail/process_noise.hpp>
#include <conjugate/sequential/discount.hpp>
#include <conjugate/sequential/drift.hpp>

namespace conjugate {

/// How many sine waves make up a season, the slowest first.
template <Number T>
struct Harmonics : detail::Named<T> {
  constexpr explicit Harmonics(T harmonics) noexcept : detail::Named<T>{harmonics} {}
};

/// The share φ of a trend's slope that outlasts one step.
template <Number T>
struct Damping : detail::Named<T> {
  constexpr explicit Damping(T damping) noexcept : detail::Named<T>{damping} {}
};

/// How fast a block moves: a `Discount`, the `Variance` of each state's noise, or its `Covariance`.
template <class T>
concept Evolution = detail::NamedAs<T, Discount> || Spread<T> || MatrixSpread<T>;

namespace detail {

template <Number T>
std::int64_t require_states(std::string_view context, T states) {
  if (!check_count(states) || states < 1 || static_cast<double>(states) > 1024) {
    Status{states, "it must be a whole number from 1 to 1024"}
        .in("the number of states")
        .require(context);
  }
  return static_cast<std::int64_t>(states);
}

template <std::floating_point Real>
struct DynamicBlock {
  std::optional<Vector<Real>> design;  // F, unless the observations bring it
  Matrix<Real> transition;             // G
  Real discount = 1;
  std::optional<Matrix<Real>> noise{};  // W

  [[nodiscard]] std::int64_t size() const noexcept { return transition.rows(); }

  template <Evolution E>
  void set_evolution(std::string_view context, const E& given) {
    if constexpr (NamedAs<E, Discount>) {
      discount = require_discount<Real>(context, "discount", given.value);
    } else if constexpr (Spread<E>) {
      noise = require_noise<Real>(context, given) * Matrix<Real>::Identity(size(), size());
    } else {
      Matrix<Real> sum = Matrix<Real>::Zero(size(), size());
      for_each_noise_term<Real, Eigen::Dynamic>(context, given, size(),
                                                [&](const Vector<Real>& x, Real weight) -> void {
                                                  sum += (weight * x).lazyProduct(x.transpose());
                                                });
      noise = std::move(sum);
    }
  }

  [[nodiscard]] Fields<Field<"design", std::optional<Vector<Real>>>,
                       Field<"transition", Matrix<Real>>, Field<"discount", Real>,
                       Field<"noise", std::optional<Matrix<Real>>>>
  fields() const {
    return {design, transition, discount, noise};
  }

  static DynamicBlock from_fields(std::optional<Vector<Real>> f, const Matrix<Real>& g, Real delta,
                                  std::optional<Matrix<Real>> w) {
    const std::int64_t states = require_states("Block", g.rows());
    require_saved(g.cols() == states && is_all_finite(g), "transition", "be square and finite");
    require_saved(f ? f->size() == states && is_all_finite(*f) : g.isIdentity(0), "design",
                  "have a finite number for each state, unless the transition is the identity");
    require_saved(!w || delta == 1, "discount", "be 1 where the noise is known");
    return {std::move(f), g, require_discount<Real>("Block", "discount", delta), std::move(w)};
  }
};

template <std::floating_point Real>
class StateEvolution;

}  // namespace detail

namespace dynamic {

/// A sum of blocks, whose states follow each other in order.
template <std::floating_point Real = double>
class Blocks {
 public:
  /// The number of states, which a prior must have too.
  [[nodiscard]] std::int64_t size() const noexcept {
    std::int64_t states = 0;
    for (const detail::DynamicBlock<Real>& block : blocks_) {
      states += block.size();
    }
    return states;
  }

  [[nodiscard]] friend Blocks operator+(const Blocks& left, const Blocks& right) {
    detail::require_states("dynamic::Blocks", left.size() + right.size());
    Blocks sum = left;
    sum.blocks_.insert(sum.blocks_.end(), right.blocks_.begin(), right.blocks_.end());
    return sum;
  }

 protected:
  using Vector = detail::Vector<Real>;
  using Matrix = detail::Matrix<Real>;

  template <Evolution E>
  Blocks(std::string_view context, detail::DynamicBlock<Real> block, const E& evolution) {
    block.set_evolution(context, evolution);
    blocks_.push_back(std::move(block));
  }

 private:
  template <std::floating_point>
  friend class detail::StateEvolution;

  std::vector<detail::DynamicBlock<Real>> blocks_;
};

/// One state that wanders: F = 1, G = 1.
template <std::floating_point Real = double>
class Level : public Blocks<Real> {
 public:
  template <Evolution E>
  explicit Level(const E& evolution)
      : Blocks<Real>{
            "dynamic::Level", {Level::Vector::Ones(1), Level::Matrix::Ones(1, 1)}, evolution} {}
};

/// A level and its slope: F = (1, 0), G = [[1, φ], [0, φ]], where φ is 1 unless it is given.
template <std::floating_point Real = double>
class Trend : public Blocks<Real> {
 public:
  template <Evolution E>
  explicit Trend(const E& evolution) : Trend{Damping{1}, evolution} {}

  template <Number T, Evolution E>
  Trend(Damping<T> damping, const E& evolution)
      : Blocks<Real>{name, block(detail::require_discount<Real>(name, "damping", damping.value)),
                     evolution} {}

 private:
  static constexpr std::string_view name = "dynamic::Trend";

  static detail::DynamicBlock<Real> block(Real phi) {
    return {Trend::Vector::Unit(2, 0), typename Trend::Matrix{{1, phi}, {0, phi}}};
  }
};

/// Effects that repeat, and add up to 0 over a period p, which need not be whole. Harmonic j has
/// two states, with F = (1, 0) and G = [[cos w, sin w], [−sin w, cos w]] for w = 2πj/p. If j = p/2
/// it has one, with F = 1 and G = −1.
template <std::floating_point Real = double>
class Seasonal : public Blocks<Real> {
 public:
  /// With all the harmonics, so any pattern.
  template <Number P, Evolution E>
  Seasonal(P period, const E& evolution)
      : Seasonal{period, Harmonics{std::floor(static_cast<Real>(period) / 2)}, evolution} {}

  template <Number P, Number H, Evolution E>
  Seasonal(P period, Harmonics<H> harmonics, const E& evolution)
      : Blocks<Real>{name, block(static_cast<Real>(period), static_cast<Real>(harmonics.value)),
                     evolution} {}

 private:
  static constexpr std::string_view name = "dynamic::Seasonal";

  static detail::DynamicBlock<Real> block(Real period, Real harmonics) {
    if (!detail::is_finite(period) || period < 2) {
      Status{period, "it must be finite and at least 2"}.in("period").require(name);
    }
    if (!detail::is_count(harmonics) || harmonics < 1 || 2 * harmonics > period) {
      Status{harmonics, "it must be a whole number from 1 to {}", std::floor(period / 2)}
          .in("the number of harmonics")
          .require(name);
    }
    const std::int64_t size =
        detail::require_states(name, 2 * harmonics - (2 * harmonics == period ? 1 : 0));
    typename Seasonal::Vector f = Seasonal::Vector::Zero(size);
    typename Seasonal::Matrix g = -Seasonal::Matrix::Identity(size, size);
    for (std::int64_t k = 0; k < size; k += 2) {
      f[k] = 1;
      if (k + 1 < size) {
        const long double angle =
            std::numbers::pi_v<long double> * static_cast<long double>(k + 2) / period;
        g(k, k) = g(k + 1, k + 1) = static_cast<Real>(std::cos(angle));
        g(k, k + 1) = static_cast<Real>(std::sin(angle));
        g(k + 1, k) = -g(k, k + 1);
      }
    }
    return {std::move(f), std::move(g)};
  }
};

/// A coefficient for each of some predictors: F is their values, and G is the identity.
template <std::floating_point Real = double>
class Regression : public Blocks<Real> {
 public:
  template <Number N, Evolution E>
  Regression(N predictors, const E& evolution)
      : Blocks<Real>{name, block(detail::require_states(name, predictors)), evolution} {}

 private:
  static constexpr std::string_view name = "dynamic::Regression";

  static detail::DynamicBlock<Real> block(std::int64_t size) {
    return {std::nullopt, Regression::Matrix::Identity(size, size)};
  }
};

/// A block of your own, from its F and G.
template <std::floating_point Real = double>
class Block : public Blocks<Real> {
 public:
  template <detail::VectorLike F, detail::MatrixLike G, Evolution E>
  Block(F&& design, const G& transition, const E& evolution)
      : Blocks<Real>{
            name,
            block(detail::require_vector<Real, Eigen::Dynamic>(name, "design", design), transition),
            evolution} {}

 private:
  static constexpr std::string_view name = "dynamic::Block";

  template <detail::MatrixLike G>
  static detail::DynamicBlock<Real> block(const detail::Vector<Real>& f, const G& g) {
    const std::int64_t size = detail::require_states(name, f.size());
    return {f,
            detail::require_matrix<detail::Matrix<Real>>(name, "transition entry", g, size, size)};
  }
};

}  // namespace dynamic
}  // namespace conjugate

/// \file
/// Random variates from any standard generator. The methods are fixed here, rather than left to the
/// standard library, so that a seed gives the same draws with every one.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstdint>

#include <conjugate/detail/numerics/special/deviance.hpp>

namespace conjugate::detail {

/// A uniform random bit generator, such as `std::mt19937_64`. It restates the standard's concept,
/// whose header is slow to compile.
template <class G>
concept RandomGenerator = requires(G& generator) {
  { generator() } -> std::unsigned_integral;
  requires(G::min() < G::max());
};

/// 64 uniform bits. A generator whose range is not a power of two has its excess rejected.
template <RandomGenerator Generator>
std::uint64_t random_bits(Generator& generator) {
  constexpr std::uint64_t range = Generator::max() - Generator::min();
  if constexpr (range == UINT64_MAX) {
    return generator();
  } else {
    constexpr auto width = static_cast<unsigned>(std::bit_width(range + 1) - 1);
    std::uint64_t bits = 0;
    for (unsigned filled = 0; filled < 64;) {
      if (const std::uint64_t word = generator() - Generator::min(); word >> width == 0) {
        bits = bits << width | word;
        filled += width;
      }
    }
    return bits;
  }
}

/// A unit-rate Gamma draw, as body × e^log_factor, so that a tiny shape does not underflow.
struct GammaVariate {
  double body;
  double log_factor = 0;

  [[nodiscard]] double log() const noexcept { return std::log(body) + log_factor; }

  [[nodiscard]] GammaVariate root() const noexcept { return {std::sqrt(body), log_factor / 2}; }

  /// The draw divided by `divisor`.
  template <std::floating_point Real>
  [[nodiscard]] Real over(Real divisor) const noexcept {
    return log_factor == 0 ? body / divisor : std::exp(log() - std::log(divisor));
  }

  /// `dividend` divided by the draw.
  template <std::floating_point Real>
  [[nodiscard]] Real into(Real dividend) const noexcept {
    return log_factor == 0 ? dividend / body : std::exp(std::log(dividend) - log());
  }
};

/// A Beta draw, and its complement to full relative precision.
struct BetaVariate {
  double share;
  double complement;
};

/// x/(x + y) for two Gamma draws.
template <class Source>
[[gnu::always_inline]] inline BetaVariate beta_variate(Source& source,
                                                       std::array<double, 2> shapes) {
  GammaVariate x = source.gamma(shapes[0]);
  GammaVariate y = source.gamma(shapes[1]);
  if (const double gap = x.log_factor - y.log_factor; gap != 0) [[unlikely]] {
    x.body *= std::exp(std::min(gap, 0.0));
    y.body *= std::exp(std::min(-gap, 0.0));
  }
  return {x.body / (x.body + y.body), y.body / (x.body + y.body)};
}

/// One trial of Marsaglia and Tsang's method (2000), for a shape from 1 up, a normal z and a
/// uniform u. A rejection gives 0. The test is written as a deviance, which keeps its digits at any
/// shape.
inline double gamma_trial(double shape, double z, double u) noexcept {
  const double d = shape - 1.0 / 3;
  const double t = z / (3 * std::sqrt(d));
  const double cube = (1 + t) * (1 + t) * (1 + t);
  const double excess = t * (3 + t * (3 + t));
  // The squeeze: the log acceptance probability is at least −¾ d t⁴/min(1, 1 + t).
  const bool accepted = u * std::min(1.0, 1 + t) > 0.75 * d * (t * t) * (t * t) ||
                        (t > -1 && -std::log1p(-u) > d * deviance(1.0, cube, -excess) - z * z / 2);
  if (!accepted) {
    return 0;
  }
  return t < -0.1 ? d * cube : d + d * excess;
}

/// A Gamma draw for a shape from 1 up.
template <class Source>
double marsaglia_tsang(Source& source, double shape) {
  while (true) {
    const double z = source.normal();
    if (const double draw = gamma_trial(shape, z, source.uniform()); draw > 0) {
      return draw;
    }
  }
}

/// Below a shape of 1, G(a) = G(a + 1) U^(1/a).
constexpr double boosted_shape(double shape) noexcept { return shape < 1 ? shape + 1 : shape; }

/// Turns a draw at the boosted shape into one at `shape`. The factor's log is kept finite, so that
/// two draws can always be compared.
template <class Source>
GammaVariate lowered_to(double shape, double boosted_draw, Source& source) {
  return {boosted_draw, shape < 1 ? -source.exponential() / std::max(shape, 1e-305) : 0};
}

/// The source of variates from which every distribution draws.
template <RandomGenerator Generator>
class Variates {
 public:
  explicit Variates(Generator& generator) noexcept : generator_{&generator} {}

  /// Strictly between 0 and 1.
  double uniform() {
    return (static_cast<double>(random_bits(*generator_) >> 12U) + 0.5) * 0x1p-52;
  }

  double exponential() { return -std::log(uniform()); }

  /// Marsaglia's polar method, which yields two at a time.
  double normal() {
    has_spare_ = !has_spare_;
    while (has_spare_) {
      const double x = 2 * uniform() - 1;
      const double y = 2 * uniform() - 1;
      if (const double square = x * x + y * y; square < 1) {
        const double radius = std::sqrt(-2 * std::log(square) / square);
        spare_ = y * radius;
        return x * radius;
      }
    }
    return spare_;
  }

  GammaVariate gamma(double shape) {
    return lowered_to(shape, marsaglia_tsang(*this, boosted_shape(shape)), *this);
  }

 private:
  Generator* generator_;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace conjugate::detail

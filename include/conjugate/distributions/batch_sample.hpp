/// \file
/// Many draws at once. The generator only seeds eight faster streams, so these draws differ from
/// those of `d.sample(generator)` in a loop; they too depend on nothing but the seed.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <ranges>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <conjugate/core/ranges.hpp>
#include <conjugate/distributions/access.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/points.hpp>
#include <conjugate/numerics/variates.hpp>
#include <conjugate/simd/loops.hpp>

namespace conjugate {
namespace detail {

/// A source with the members of `Variates`, whose variates the vector loops make in advance.
class VectorVariates {
 public:
  /// The streams' states come from two words of the generator, spread by SplitMix64.
  template <RandomGenerator Generator>
  VectorVariates(Generator& generator, simd::InstructionSet set) : set_{set} {
    std::uint64_t counter = 0;
    for (std::size_t word = 0; word < streams_.words.size(); ++word) {
      counter = word % 2 == 0 ? random_bits(generator) : counter;
      for (std::uint64_t& state : streams_.words[word]) {
        state = counter += 0x9E37'79B9'7F4A'7C15;
        state = (state ^ state >> 30U) * 0xBF58'476D'1CE4'E5B9;
        state = (state ^ state >> 27U) * 0x94D0'49BB'1331'11EB;
        state ^= state >> 31U;
      }
    }
  }

  double uniform() {
    return next(uniforms_, [this](auto loops, std::span<double> out) -> void {
      fill_uniform(loops, streams_, out);
    });
  }

  double exponential() {
    return next(exponentials_, [this](auto loops, std::span<double> out) -> void {
      fill_exponential(loops, streams_, out);
    });
  }

  double normal() {
    return next(normals_, [this](auto loops, std::span<double> out) -> void {
      fill_normal(loops, streams_, out);
    });
  }

  /// Announces the shape of call number `index` to `gamma`, counted from `make_gammas`.
  void plan_gamma(std::size_t index, double shape) noexcept {
    shapes_[index] = boosted_shape(shape);
  }

  void make_gammas(std::size_t count) {
    const std::size_t size =
        (count + simd::draw_multiple - 1) / simd::draw_multiple * simd::draw_multiple;
    std::fill(shapes_.data() + count, shapes_.data() + size, 1);
    simd::dispatch<void>(set_, [&](auto loops) -> void {
      try_gamma(loops, streams_, {shapes_.data(), size}, {gammas_.data(), size});
    });
    next_gamma_ = 0;
  }

  GammaVariate gamma(double shape) {
    const double body = gammas_[next_gamma_++];
    if (body > 0 && shape >= 1) [[likely]] {
      return {body};
    }
    return finish_gamma(body, shape);
  }

 private:
  struct Stock {
    std::array<double, 64> values;
    std::size_t left = 0;
  };

  template <class Fill>
  double next(Stock& stock, Fill fill) {
    if (stock.left == 0) [[unlikely]] {
      simd::dispatch<void>(set_, [&](auto loops) -> void { fill(loops, stock.values); });
      stock.left = stock.values.size();
    }
    return stock.values[--stock.left];
  }

  /// The few draws that the vector loop rejected are made again here.
  [[gnu::noinline]] GammaVariate finish_gamma(double body, double shape) {
    return lowered_to(shape, body > 0 ? body : marsaglia_tsang(*this, boosted_shape(shape)), *this);
  }

  simd::InstructionSet set_;
  simd::Streams streams_;
  Stock uniforms_;
  Stock exponentials_;
  Stock normals_;
  std::array<double, simd::draw_block> shapes_;
  std::array<double, simd::draw_block> gammas_;
  std::size_t next_gamma_ = 0;
};

template <class Out, class Value>
Element<Out> as_element(Value&& value) {
  if constexpr (std::integral<Element<Out>>) {
    if (value > 0 && static_cast<std::uint64_t>(value) >
                         static_cast<std::uint64_t>(std::numeric_limits<Element<Out>>::max())) {
      Status{value, "the output's type cannot hold it"}.in("a draw").require("sample");
    }
  }
  return static_cast<Element<Out>>(std::forward<Value>(value));
}

/// Fills `out` with a draw from each law, taking `law_at(next)` and then `++next`.
template <class Iterator, class LawAt, RandomGenerator Generator, class Out>
void draw_each(Iterator next, LawAt law_at, Generator& generator, Out& out,
               simd::InstructionSet set) {
  using Law = std::remove_cvref_t<decltype(law_at(next))>;
  auto left = static_cast<std::size_t>(std::ranges::size(out));
  auto place = std::ranges::begin(out);
  if constexpr (requires(VectorVariates& source) {
                  DistributionAccess::draw(law_at(next), source);
                }) {
    if (set != simd::InstructionSet::scalar && left >= simd::draw_multiple) {
      VectorVariates source{generator, set};
      while (left > 0) {
        std::size_t count = left;
        if constexpr (requires { DistributionAccess::gamma_shapes(law_at(next)); }) {
          using Shapes = decltype(DistributionAccess::gamma_shapes(law_at(next)));
          count = std::min(left, simd::draw_block / std::tuple_size_v<Shapes>);
          std::size_t planned = 0;
          for (Iterator ahead = next; planned < count * std::tuple_size_v<Shapes>; ++ahead) {
            for (const double shape : DistributionAccess::gamma_shapes(law_at(ahead))) {
              source.plan_gamma(planned++, shape);
            }
          }
          source.make_gammas(planned);
        }
        for (left -= count; count > 0; --count, ++next, ++place) {
          *place = as_element<Out>(static_cast<typename Law::value_type>(
              DistributionAccess::draw(law_at(next), source)));
        }
      }
    }
  }
  for (; left > 0; --left, ++next, ++place) {
    *place = as_element<Out>(law_at(next).sample(generator));
  }
}

/// Draws of `D` can be written to `Out`. Real numbers do not go into integers.
template <class Out, class D>
concept HoldsDrawsOf =
    std::ranges::sized_range<Out> && std::convertible_to<typename D::value_type, Element<Out>> &&
    !(std::floating_point<typename D::value_type> && std::integral<Element<Out>>);

}  // namespace detail

/// Fills `out` with independent draws from `d`.
template <Distribution D, RandomGenerator Generator, detail::HoldsDrawsOf<D> Out>
void sample(const D& d, Generator& generator, Out&& out) {
  detail::draw_each(
      std::size_t{0}, [&d](std::size_t /*index*/) -> const D& { return d; }, generator, out,
      detail::simd::best_instruction_set());
}

/// Writes one draw from each of the distributions into `out`, which must be of their size.
template <std::ranges::forward_range Distributions, RandomGenerator Generator,
          detail::HoldsDrawsOf<detail::Element<Distributions>> Out>
  requires Distribution<detail::Element<Distributions>>
void sample_each(Distributions&& distributions, Generator& generator, Out&& out) {
  using Iterator = std::ranges::iterator_t<Distributions>;
  detail::require_same_size("sample_each", std::ranges::ssize(out),
                            static_cast<std::int64_t>(std::ranges::distance(distributions)));
  detail::draw_each(
      std::ranges::begin(distributions),
      [](const Iterator& next) -> std::iter_reference_t<Iterator> { return *next; }, generator, out,
      detail::simd::best_instruction_set());
}

}  // namespace conjugate

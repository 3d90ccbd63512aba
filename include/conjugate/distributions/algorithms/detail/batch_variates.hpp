/// \file
/// Random variates that are generated in batches, by SIMD.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <ranges>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include <conjugate/core/ranges.hpp>
#include <conjugate/detail/numerics/random/variates.hpp>
#include <conjugate/detail/simd/loops.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/detail/access.hpp>
#include <conjugate/distributions/detail/points.hpp>

namespace conjugate::detail {

/// Variates that the SIMD loops make in advance. `Prepared` has the members of `Variates`.
class BatchVariates {
 public:
  /// The streams' states come from two words of the generator, spread by SplitMix64.
  template <RandomGenerator Generator>
  BatchVariates(Generator& generator, simd::InstructionSet set) : set_{set} {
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

  /// Prepares for calls to `gamma`, whose shapes `plan` writes in order. It returns how many.
  template <std::invocable<double*> Plan>
  void make_gammas(Plan plan) {
    const std::size_t count = plan(trials_.shapes.data());
    const std::size_t size =
        (count + simd::draw_multiple - 1) / simd::draw_multiple * simd::draw_multiple;
    std::fill(trials_.shapes.data() + count, trials_.shapes.data() + size, 1);
    simd::dispatch<void>(set_,
                         [&](auto loops) -> void { try_gamma(loops, streams_, trials_, size); });
  }

  /// The source for the draws that were prepared.
  struct Prepared {
    BatchVariates* all;
    std::size_t next = 0;

    [[nodiscard]] double uniform() const { return all->uniform(); }
    [[nodiscard]] double exponential() const { return all->exponential(); }
    [[nodiscard]] double normal() const { return all->normal(); }

    [[gnu::always_inline]] GammaVariate gamma(double shape) {
      const std::size_t index = next++;
      if (const double draw = all->trials_.draws[index]; draw > 0 && shape >= 1) [[likely]] {
        return {draw};
      }
      return all->finish_gamma(index, shape);
    }
  };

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

  /// The few trials that the squeeze test left undecided are completed here.
  [[gnu::noinline]] GammaVariate finish_gamma(std::size_t index, double shape) {
    const double boosted = boosted_shape(shape);
    double draw = trials_.draws[index];
    draw = draw > 0 ? draw : gamma_trial(boosted, trials_.normals[index], trials_.uniforms[index]);
    return lowered_to(shape, draw > 0 ? draw : marsaglia_tsang(*this, boosted), *this);
  }

  simd::GammaTrials trials_;
  simd::Streams streams_;
  Stock uniforms_;
  Stock exponentials_;
  Stock normals_;
  simd::InstructionSet set_;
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

/// Makes the Gamma variates for the next few of `left` distributions, and returns for how many.
template <class Iterator, class DistributionAt>
std::size_t prepare_draws(Iterator next, DistributionAt distribution_at, std::size_t left,
                          BatchVariates& variates) {
  if constexpr (requires { DistributionAccess::gamma_shapes(distribution_at(next)); }) {
    constexpr std::size_t each =
        std::tuple_size_v<decltype(DistributionAccess::gamma_shapes(distribution_at(next)))>;
    const std::size_t count = std::min(left, simd::draw_block / each);
    variates.make_gammas([&](double* shapes) -> std::size_t {
      for (std::size_t i = 0; i < count; ++i, ++next) {
        for (const double shape : DistributionAccess::gamma_shapes(distribution_at(next))) {
          *shapes++ = shape;
        }
      }
      return count * each;
    });
    return count;
  } else {
    return left;
  }
}

/// Fills `out` with a draw from each distribution, taking `distribution_at(next)` and then
/// `++next`.
template <class Iterator, class DistributionAt, RandomGenerator Generator, class Out>
void draw_each(Iterator next, DistributionAt distribution_at, Generator& generator, Out& out,
               simd::InstructionSet set) {
  using Value = typename std::remove_cvref_t<decltype(distribution_at(next))>::value_type;
  using Source = BatchVariates::Prepared;
  auto left = static_cast<std::size_t>(std::ranges::size(out));
  auto place = std::ranges::begin(out);
  if constexpr (requires(Source source) {
                  DistributionAccess::draw(distribution_at(next), source);
                }) {
    if (set != simd::InstructionSet::scalar && left >= simd::draw_multiple) {
      for (BatchVariates variates{generator, set}; left > 0;) {
        std::size_t count = prepare_draws(next, distribution_at, left, variates);
        left -= count;
        for (Source source{&variates}; count > 0; --count, ++next, ++place) {
          *place = as_element<Out>(
              static_cast<Value>(DistributionAccess::draw(distribution_at(next), source)));
        }
      }
    }
  }
  for (; left > 0; --left, ++next, ++place) {
    *place = as_element<Out>(distribution_at(next).sample(generator));
  }
}

/// Draws of `D` can be written to `Out`. Real numbers do not go into integers.
template <class Out, class D>
concept HoldsDrawsOf =
    std::ranges::sized_range<Out> && std::convertible_to<typename D::value_type, Element<Out>> &&
    !(std::floating_point<typename D::value_type> && std::integral<Element<Out>>);

}  // namespace conjugate::detail

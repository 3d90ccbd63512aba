/// \file
/// Many draws at once. The generator only seeds eight faster streams, so these draws differ from
/// those of `d.sample(generator)` in a loop; they too depend on nothing but the seed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <ranges>

#include <conjugate/distributions/algorithms/detail/batch_variates.hpp>

namespace conjugate {
/// Fills `out` with independent draws from `d`.
template <Distribution D, RandomGenerator Generator, detail::HoldsDrawsOf<D> Out>
void sample(const D& d, Generator& generator, Out&& out) {
  detail::draw_each(
      std::size_t{0}, [own = &d](std::size_t /*index*/) -> const D& { return *own; }, generator,
      out, detail::simd::best_instruction_set());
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

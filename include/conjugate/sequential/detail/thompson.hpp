/// \file
/// Thompson sampling among some arms, each of which has a sampler of its mean reward.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <tuple>
#include <type_traits>
#include <vector>

#include <conjugate/distributions/algorithms/batch_sample.hpp>
#include <conjugate/sequential/detail/rewards.hpp>

namespace conjugate::detail {

/// `arms` is a random-access range of distinct places among the samplers, and is not empty.
template <class Sampler, std::ranges::random_access_range Arms>
struct Thompson {
  const std::vector<Sampler>* samplers;
  Arms arms;

  /// The place of the greatest draw. It allocates nothing.
  template <RandomGenerator Generator, class... Context>
  std::size_t best(Generator& generator, const Context&... context) const {
    using Draw = DrawOf<Context...>;
    std::array<Draw, 1024> buffer;
    Leader<Draw> leader;
    for (std::size_t first = 0; first < size(); first += buffer.size()) {
      const std::span<Draw> draws(buffer.data(), std::min(buffer.size(), size() - first));
      draw(first, draws, generator, context...);
      leader.offer_all(first, draws, generator);
    }
    return place(leader.index());
  }

  /// The positions in `arms` of the greatest draws, in falling order. Ties are broken at random.
  template <RandomGenerator Generator, class... Context>
  std::vector<Dependent<std::size_t, Sampler>> top(std::size_t count, Generator& generator,
                                                   const Context&... context) const {
    using Draw = DrawOf<Context...>;
    count = std::min(count, size());
    std::vector<Draw> draws(size());
    draw(0, std::span(draws), generator, context...);
    std::vector<Draw> greatest(count);
    std::ranges::partial_sort_copy(draws, greatest, std::ranges::greater{});
    std::vector<std::tuple<Draw, std::uint64_t, std::size_t>> leaders;
    for (std::size_t i = 0; count > 0 && i < size(); ++i) {
      if (draws[i] >= greatest.back()) {
        leaders.emplace_back(draws[i], random_bits(generator), i);
      }
    }
    std::ranges::sort(leaders, std::ranges::greater{});
    std::vector<std::size_t> positions(count);
    for (std::size_t i = 0; i < count; ++i) {
      positions[i] = std::get<2>(leaders[i]);
    }
    return positions;
  }

  [[nodiscard]] std::size_t size() const noexcept { return std::ranges::size(arms); }

  [[nodiscard]] std::size_t place(std::size_t position) const noexcept {
    return std::ranges::begin(arms)[static_cast<std::ranges::range_difference_t<Arms>>(position)];
  }

 private:
  template <class... Context>
  using DrawOf =
      std::conditional_t<sizeof...(Context) == 0, typename ValueOf<Sampler>::type, long double>;

  template <class Draw, RandomGenerator Generator, class... Context>
  void draw(std::size_t first, std::span<Draw> out, Generator& generator,
            const Context&... context) const {
    if constexpr (sizeof...(Context) == 0) {
      draw_each(
          first,
          [all = samplers->data(), this](std::size_t i) -> const Sampler& { return all[place(i)]; },
          generator, out, simd::best_instruction_set());
    } else {
      for (std::size_t i = 0; i < out.size(); ++i) {
        out[i] =
            drawn_component((*samplers)[place(first + i)], generator).sample(context..., generator);
      }
    }
  }
};

}  // namespace conjugate::detail

/// \file
/// Log densities of long ranges of points, a block at a time.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include <conjugate/core/ranges.hpp>
#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/detail/simd/loops.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/detail/access.hpp>
#include <conjugate/distributions/detail/points.hpp>

namespace conjugate::detail {

/// Whether the SIMD loops, which work in `double`, can serve this distribution at these points.
template <class D, class Points>
concept SimdDensity =
    ScalarDistribution<D> && NumberRange<Points> && simd::Vectorizable<Element<Points>> &&
    std::same_as<Wide<typename D::real_type>, double>;

template <class D>
struct FormOf : std::type_identity<simd::Form> {};

template <class D>
  requires requires(const D& d) { DistributionAccess::simd_form(d); }
struct FormOf<D> : std::type_identity<decltype(DistributionAccess::simd_form(std::declval<D>()))> {
};

/// Computes log densities a block at a time: by table for small counts, else by the distribution's
/// SIMD loop, and in scalar code for any point that neither covers.
template <ScalarDistribution D>
class DensityBlocks {
 public:
  static constexpr std::size_t block_size = 1024;

  DensityBlocks(D d, simd::InstructionSet set) : d_{std::move(d)}, set_{set} {}

  /// The next block, whose points hold no NaN. `expected` is about how many points there are in
  /// all.
  template <simd::Vectorizable T>
  void operator()(std::span<const T> points, std::size_t expected, double* out) {
    if (set_ == simd::InstructionSet::scalar || points.size() < 8) {
      std::ranges::transform(points, out, [this](T x) -> double { return one(x); });
    } else if (!by_table(points, expected, out) && !by_simd(points, out)) {
      for (std::size_t i = 0; i < points.size(); ++i) {
        out[i] = out[i] == simd::uncovered ? one(points[i]) : out[i];
      }
    }
  }

 private:
  static constexpr std::size_t table_size = DiscreteDistribution<D> ? 1024 : 1;

  void extend_table(std::size_t last) {
    for (; known_ <= last; ++known_) {
      table_[known_] = d_.log_pdf(static_cast<typename D::value_type>(known_));
    }
  }

  template <Number T>
  double one(T x) {
    if constexpr (DiscreteDistribution<D>) {
      if (is_count(x) && static_cast<std::size_t>(x) < known_) {
        return table_[static_cast<std::size_t>(x)];
      }
    }
    return d_.log_pdf(x);
  }

  /// An entry costs as much as about fifty points of a SIMD loop, which bounds the table's length.
  template <simd::Vectorizable T>
  bool by_table(std::span<const T> points, std::size_t expected, double* out) {
    if constexpr (DiscreteDistribution<D>) {
      const auto seen = simd::dispatch<simd::Scan>(
          set_, [&](auto loops) -> simd::Scan { return scan(loops, points); });
      const auto longest =
          static_cast<double>(std::clamp<std::size_t>(expected / 64, 16, table_size));
      if (seen.least < 16 && expected >= 64) {
        extend_table(static_cast<std::size_t>(std::clamp(seen.greatest, 0.0, 15.0)));
      }
      if (seen.whole && seen.least >= 0 && seen.greatest < longest) {
        extend_table(static_cast<std::size_t>(seen.greatest));
        const double* const table = table_.data();
#pragma GCC unroll 8
        for (const T k : points) {
          *out++ = table[static_cast<std::ptrdiff_t>(k)];
        }
        return true;
      }
    }
    return false;
  }

  template <simd::Vectorizable T>
  bool by_simd(std::span<const T> points, double* out) {
    if constexpr (requires { DistributionAccess::simd_form(d_); }) {
      if (!form_.is_usable) {
        form_ = DistributionAccess::simd_form(d_);
      }
      if (form_.is_usable) {
        return simd::dispatch<bool>(set_, [&](auto loops) -> bool {
          return log_densities(loops, form_, points, std::span(out, points.size()));
        });
      }
    }
    std::fill_n(out, points.size(), simd::uncovered);
    return false;
  }

  D d_;
  simd::InstructionSet set_;
  typename FormOf<D>::type form_{};
  std::size_t known_ = 0;
  std::array<double, table_size> table_;
};

/// Throws at the first NaN among the points, whose indices start at `first_index`.
template <simd::Vectorizable T>
void require_points(std::string_view context, std::span<const T> points, std::size_t first_index,
                    simd::InstructionSet set) {
  if constexpr (std::floating_point<T>) {
    const auto sum = [&](auto loops) -> double { return plain_sum(loops, points); };
    if (set == simd::InstructionSet::scalar || is_nan(simd::dispatch<double>(set, sum))) {
      for (std::size_t i = 0; i < points.size(); ++i) {
        const auto index = static_cast<std::int64_t>(first_index + i);
        check_point(points[i]).in("point").at(index).require(context);
      }
    }
  }
}

/// How many points to plan for.
template <class Range>
std::size_t expected_size(Range& range) {
  if constexpr (std::ranges::sized_range<Range>) {
    return static_cast<std::size_t>(std::ranges::size(range));
  } else {
    return buffer_size;
  }
}

template <class D, class Points, class Out>
void write_log_pdf(const D& d, Points& points, Out& out, simd::InstructionSet set) {
  std::size_t done = 0;
  for_each_span(points, [&](std::span<const Element<Points>> part) -> bool {
    require_points("log_pdf", part, std::exchange(done, done + part.size()), set);
    return true;
  });
  require_same_size("log_pdf", std::ranges::ssize(out), static_cast<std::int64_t>(done));
  DensityBlocks blocks{widened(d), set};
  auto next = std::ranges::begin(out);
  const auto write = [&](std::span<const Element<Points>> block) -> bool {
    if constexpr (ArrayLike<Out> && std::same_as<Element<Out>, double>) {
      // The output may be the very array of points, which a block reads more than once.
      if (is_array(out) && static_cast<const void*>(&*next) != block.data()) {
        blocks(block, done, &*next);
        next += std::ssize(block);
        return true;
      }
    }
    std::array<double, decltype(blocks)::block_size> results;
    blocks(block, done, results.data());
    next = std::transform(results.data(), results.data() + block.size(), next,
                          [](double x) -> Element<Out> { return static_cast<Element<Out>>(x); });
    return true;
  };
  for_each_span(points, [&](std::span<const Element<Points>> part) -> bool {
    return all_blocks(part, blocks.block_size, write);
  });
}

template <class D, class Points>
DoubleDouble<double> sum_log_pdf(const D& d, Points& points, simd::InstructionSet set) {
  DensityBlocks blocks{widened(d), set};
  LogProduct<double> total;
  const std::size_t expected = expected_size(points);
  std::size_t done = 0;
  const auto add = [&](std::span<const Element<Points>> block) -> bool {
    require_points("log_likelihood", block, std::exchange(done, done + block.size()), set);
    std::array<double, decltype(blocks)::block_size> results;
    blocks(block, std::max(expected, done), results.data());
    const std::span<const double> terms(results.data(), block.size());
    const auto sum =
        simd::dispatch<double>(set, [&](auto loops) -> double { return plain_sum(loops, terms); });
    if (set != simd::InstructionSet::scalar && is_finite(sum)) {
      total += sum;
    } else {
      std::ranges::for_each(terms, [&](double term) -> void { total += term; });
    }
    return true;
  };
  for_each_span(points, [&](std::span<const Element<Points>> part) -> bool {
    return all_blocks(part, blocks.block_size, add);
  });
  return total.value();
}

template <class D, class Points>
concept PointsOf = std::ranges::input_range<Points> &&
                   requires(const D& d, const Element<Points>& x) { d.log_pdf(x); };

}  // namespace conjugate::detail

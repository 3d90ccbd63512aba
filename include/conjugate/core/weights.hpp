/// \file
/// A weight for each observation, such as a survey weight or a mixture's responsibility.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/ranges.hpp>
#include <conjugate/detail/simd/loops.hpp>
#include <conjugate/detail/support/diagnostics.hpp>

namespace conjugate {
namespace detail {

/// An Eigen vector, also one that is an expression.
template <class Range, class Plain = std::remove_cvref_t<Range>>
concept IndexedNumbers =
    static_cast<bool>(Plain::IsVectorAtCompileTime) && Number<typename Plain::Scalar>;

/// Whether the numbers of a range outlive this call. Those of a temporary do if it has nothing to
/// free and does not hold them within itself, as with a span or an Eigen block.
template <class Range, class T>
bool outlives_call(const std::remove_reference_t<Range>& range, const T* numbers) noexcept {
  return std::is_lvalue_reference_v<Range> ||
         (std::is_trivially_destructible_v<std::remove_reference_t<Range>> &&
          reinterpret_cast<std::uintptr_t>(numbers) - reinterpret_cast<std::uintptr_t>(&range) >=
              sizeof range);
}

}  // namespace detail

/// How many times each observation, or each row of a table, counts: `Weights{responsibilities}`.
///
/// Like a span, it refers to an array of `double` that lives elsewhere. It takes over a temporary
/// `std::vector`, and copies any other temporary container, and what is strided or of another type.
template <std::floating_point Real = double>
class Weights {
 public:
  template <class Range>
    requires NumberRange<Range> || detail::IndexedNumbers<Range>
  explicit Weights(Range&& weights) {  // NOLINT(bugprone-forwarding-reference-overload): no range
    if constexpr (std::same_as<Range, std::vector<Real>>) {
      owned_ = std::forward<Range>(weights);
    } else if (!refer_to<Range>(weights)) {
      copy(weights);
    }
  }

  template <Number T>
  explicit Weights(T)
      CONJUGATE_DETAIL_REFUSED("for one weight that all the data share, say Weight");

  [[nodiscard]] std::span<const Real> values() const& noexcept {
    return owned_.empty() ? viewed_ : std::span<const Real>(owned_);
  }
  [[nodiscard]] std::vector<Real> values() const&& { return {values().begin(), values().end()}; }

 private:
  template <class Range>
  bool refer_to([[maybe_unused]] std::remove_reference_t<Range>& weights) {
    if constexpr (requires {
                    { detail::as_span(weights) } -> std::convertible_to<std::span<const Real>>;
                  }) {
      if (const std::span<const Real> all = detail::as_span(weights);
          detail::is_array(weights) && detail::outlives_call<Range>(weights, all.data())) {
        viewed_ = all;
        return true;
      }
    }
    return false;
  }

  template <class Range>
  void copy(Range& weights) {
    if constexpr (detail::IndexedNumbers<Range>) {
      const auto& all = weights.eval();
      owned_.resize(static_cast<std::size_t>(all.size()));
      for (std::size_t i = 0; i < owned_.size(); ++i) {
        owned_[i] = static_cast<Real>(all[static_cast<std::ptrdiff_t>(i)]);
      }
    } else {
      if constexpr (std::ranges::sized_range<Range>) {
        owned_.reserve(static_cast<std::size_t>(std::ranges::size(weights)));
      }
      for (const detail::Element<Range> weight : weights) {
        owned_.push_back(static_cast<Real>(weight));
      }
    }
  }

  std::vector<Real> owned_;
  std::span<const Real> viewed_;
};

template <NumberRange Range>
  requires(!detail::IndexedNumbers<Range>)
Weights(Range&&) -> Weights<detail::Wide<detail::DeducedReal<detail::Element<Range>>>>;

template <detail::IndexedNumbers Range>
Weights(Range&&)
    -> Weights<detail::Wide<detail::DeducedReal<typename std::remove_cvref_t<Range>::Scalar>>>;

namespace detail {

template <class T>
inline constexpr bool is_weights = false;
template <class Real>
inline constexpr bool is_weights<Weights<Real>> = true;

template <std::floating_point Real>
Status check_weights(std::span<const Real> weights) noexcept {
  if constexpr (simd::Vectorizable<Real>) {
    if (const simd::InstructionSet set = simd::best_instruction_set();
        set != simd::InstructionSet::scalar && !weights.empty()) {
      const auto seen = simd::dispatch<simd::Scan>(
          set, [&](auto loops) -> simd::Scan { return scan(loops, weights); });
      if (is_finite(seen.sum) && seen.least >= 0) {
        return {};
      }
    }
  }
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (const Status status = check_nonnegative(weights[i]); !status) {
      return status.in("weight").at(static_cast<std::int64_t>(i));
    }
  }
  return {};
}

}  // namespace detail
}  // namespace conjugate

/// \file
/// All that a likelihood needs of its data: the kernel, the number of observations, and the log of
/// the constant.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/core/detail/exact_sum.hpp>
#include <conjugate/core/detail/optional_members.hpp>
#include <conjugate/core/detail/weighted_sums.hpp>
#include <conjugate/core/error.hpp>
#include <conjugate/core/likelihood.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate {
namespace detail {
struct SummaryAccess;

/// A weight's error is taken to grow no further after so many weightings.
inline constexpr std::int64_t many_weightings = 4096;
}  // namespace detail

/// It holds neither prior nor likelihood, so that many statistics can share one of each; `Summary`
/// is the form that holds its likelihood. A member that returns a bad `Status` changes nothing.
template <Likelihood L, std::floating_point Real = double, class K = detail::KernelOf<L, Real>>
class SufficientStatistic {
 public:
  using kernel_type = K;

  /// Of no data. It is inlined, or g++ takes an empty likelihood for an uninitialised one.
  [[gnu::always_inline]] constexpr explicit SufficientStatistic(const L& likelihood)
      : kernel_{likelihood.template kernel<Real>()} {}

  /// From a kernel of no data, or from the increment of a sparse one.
  constexpr explicit SufficientStatistic(K empty) : kernel_{std::move(empty)} {}

  /// The likelihood of the data is `kernel()` × exp(`log_constant()`).
  [[nodiscard]] constexpr const K& kernel() const& noexcept { return kernel_; }
  [[nodiscard]] constexpr K kernel() const&& { return kernel_; }
  [[nodiscard]] constexpr Real log_constant() const noexcept { return log_constant_.value(); }

  /// The number of observations, each counted by its weight.
  [[nodiscard]] constexpr Real count() const noexcept { return count_.value(); }

  /// One observation, or a table.
  template <ObservationOf<L> T>
  [[gnu::always_inline]] constexpr Status add(const L& likelihood, const T& x,
                                              Purpose purpose = Purpose::removal) {
    if (const Status status = likelihood.check(x); !status) [[unlikely]] {
      return status;
    }
    const auto& factor = detail::factor_of<Real>(likelihood, x);
    if constexpr (detail::ManyRows<decltype(factor)>) {
      return add_rows(factor, purpose);
    } else {
      if (const Status status = kernel_.multiply(factor); !status) [[unlikely]] {
        return status;
      }
      count_ += detail::count_of(likelihood, x);
      if constexpr (detail::has_log_constant<L, T>()) {
        if (purpose != Purpose::posterior) {
          const auto term = detail::log_constant_of<Real>(likelihood, x);
          log_constant_.accumulate(term.high, term.low);
        }
      }
      return {};
    }
  }

  /// The factor of some rows of a table, which has its constant in it.
  template <detail::ManyRows Rows>
  Status add_rows(const Rows& rows, Purpose purpose) {
    const Status status = kernel_.multiply(rows, purpose);
    count_ += status ? rows.count() : 0;
    return status;
  }

  /// The batch that the likelihood has made of these values.
  template <class Factor, class T>
  Status add_batch([[maybe_unused]] const L& likelihood, std::span<const T> values,
                   const Batch<Factor>& batch) {
    const Status status = kernel_.multiply(batch.factor);
    if (status) {
      if constexpr (requires { likelihood.count_of(values[0]); }) {
        for (const T& x : values) {
          count_ += likelihood.count_of(x);
        }
      } else {
        count_ += std::ssize(values);
      }
      log_constant_ += batch.log_constant;
    }
    return status;
  }

  /// The same two, with a checked weight for each row or value.
  template <detail::ManyRows Rows, std::floating_point W>
  Status add_rows(const Rows& rows, std::span<const W> weights) {
    const Status status = kernel_.multiply(rows, weights);
    if (status) {
      count_weights(weights);
    }
    return status;
  }

  template <class Factor, class T, std::same_as<double> W>
  Status add_batch([[maybe_unused]] const L& likelihood, [[maybe_unused]] std::span<const T> values,
                   std::span<const W> weights, const Batch<Factor>& batch) {
    const Status status = kernel_.multiply(batch.factor);
    if (status) {
      if constexpr (requires { likelihood.count_of(values[0]); }) {
        for (std::size_t i = 0; i < values.size(); ++i) {
          count_ += (detail::ExactSum<Real>{} += likelihood.count_of(values[i])).times(weights[i]);
        }
        weightings_ = std::max<std::int64_t>(weightings_, 1);
      } else {
        count_weights(weights);
      }
      log_constant_ += batch.log_constant;
    }
    return status;
  }

  /// `add` in two halves, so that several objects can change all or none. `prepare` makes every
  /// check and allocation, and `commit` cannot fail. The observation must outlive both.
  template <ObservationOf<L> T>
  constexpr auto prepare(const L& likelihood, const T& x) {
    using Own = decltype(detail::prepare(kernel_, detail::factor_of<Real>(likelihood, x)).change);
    Prepared<Change<Own>> result{{}, likelihood.check(x)};
    if (result.status) {
      const auto& factor = detail::factor_of<Real>(likelihood, x);
      auto [change, status] = detail::prepare(kernel_, factor);
      result.status = status;
      result.change.kernel.emplace(std::move(change));
      result.change.log_constant = detail::log_constant_of<Real>(likelihood, x);
      if constexpr (detail::ManyRows<decltype(factor)>) {
        result.change.count += factor.count();
      } else {
        result.change.count += detail::count_of(likelihood, x);
      }
    }
    return result;
  }

  template <class PreparedChange>
  constexpr void commit(PreparedChange& change) {
    if (change.kernel) {
      detail::commit(kernel_, *change.kernel);
      count_ += change.count;
      log_constant_.accumulate(change.log_constant.high, change.log_constant.low);
    }
  }

  /// Adds the data of another statistic.
  template <Likelihood Other, class OtherKernel>
  constexpr Status merge(const SufficientStatistic<Other, Real, OtherKernel>& other) {
    detail::ExactSum<Real> count = count_;
    const Status status = (count += other.count_).overflowed() ? detail::summary_overflow
                                                               : kernel_.multiply(other.kernel_);
    if (status) {
      count_ = count;
      log_constant_ = log_constant_ + other.log_constant_;
      weightings_ = std::max(weightings_, other.weightings_);
    }
    return status;
  }

  /// Undoes `merge`. It fails if no data could give what would be left, or unless
  /// `is_precise(kernel)` says that this has nine digits.
  template <class OtherKernel, std::predicate<const K&> Precise = bool(*)(const K&)>
  constexpr Status subtract(const L& likelihood,
                            const SufficientStatistic<L, Real, OtherKernel>& other,
                            Precise is_precise = detail::is_precise<K>) {
    if constexpr (std::same_as<OtherKernel, K>) {
      SufficientStatistic left = *this;
      Status status = left.divide_kernel(other);
      status = status ? left.finish_removal(likelihood, other, is_precise) : status;
      if (status) {
        *this = std::move(left);
      }
      return status;
    } else {  // an increment comes off in place, and goes back if the removal fails
      Status status = divide_kernel(other);
      if (status) {
        detail::ScopeExit restore{
            [&]() -> void { static_cast<void>(kernel_.multiply(other.kernel_)); }};
        status = finish_removal(likelihood, other, is_precise);
        restore.is_armed = !status;
      }
      return status;
    }
  }

  /// Multiplies the weight of every observation by a number from 0 up.
  constexpr Status raise(Real power)
    requires Weighable<L>
  {
    const detail::ExactSum<Real> count = count_.times(power);
    const Status status = count.overflowed() ? detail::summary_overflow : kernel_.raise(power);
    if (status) {
      count_ = count;
      log_constant_ = log_constant_ * power;
      weightings_ = power == 0 ? 0 : weightings_ + (detail::is_power_of_two(power) ? 0 : 1);
    }
    return status;
  }

  [[nodiscard]] constexpr Fields<Field<"count", detail::ExactSum<Real>>, Field<"kernel", K>,
                                 Field<"log_constant", detail::DoubleDouble<Real>>,
                                 HiddenField<"weightings", std::int64_t>>
  fields() const {
    return {count_, kernel_, log_constant_, weightings_};
  }

 private:
  template <Likelihood, std::floating_point, class>
  friend class SufficientStatistic;
  friend detail::Restorer;
  friend detail::SummaryAccess;

  template <class KernelChange>
  struct Change {
    std::optional<KernelChange> kernel;
    detail::ExactSum<Real> count;
    detail::DoubleDouble<Real> log_constant;
  };

  template <class SavedKernel>
  void resume(const detail::ExactSum<Real>& count, SavedKernel kernel,
              detail::DoubleDouble<Real> log_constant, std::int64_t weightings) {
    detail::require_saved(weightings >= 0 && weightings >> 62U == 0, "weightings",
                          "be a count below 2^62");
    detail::require_saved(detail::is_finite(log_constant.high) || log_constant.high < 0,
                          "log_constant", "be below infinity");
    detail::Restorer::resume(kernel_, std::move(kernel));
    count_ = count;
    log_constant_ = log_constant;
    weightings_ = weightings;
    if constexpr (Weighable<L>) {
      // Doubling and halving are exact, and give each sum the tolerance of a weighted one.
      if (weightings > 0 && detail::is_finite(log_constant.high) && raise(2)) {
        static_cast<void>(raise(Real{0.5}));
      }
    }
  }

  template <std::floating_point W>
  void count_weights(std::span<const W> weights) {
    if constexpr (std::same_as<W, double> && std::same_as<Real, double>) {
      count_ += detail::total_weight(weights, detail::simd::best_instruction_set());
    } else {
      for (const W weight : weights) {
        count_ += detail::ExactSum<Real>{1}.times(static_cast<Real>(weight));
      }
    }
    weightings_ = std::max<std::int64_t>(weightings_, 1);
  }

  /// The relative error of the weight with which `other` is removed. After several weightings an
  /// observation's weight is their exact product, of which the caller has only a rounded value. Its
  /// error grows as a random walk, for as long as an observation is likely to stay.
  template <class Other>
  [[nodiscard]] constexpr Real weight_error(const Other& other) const noexcept {
    Real error = weightings_ > 1 && other.weightings_ > 0 ? detail::epsilon<Real> : 0;
    for (std::int64_t left = std::min(weightings_, detail::many_weightings); left > 3; left /= 4) {
      error *= 2;
    }
    return error;
  }

  template <class Other>
  constexpr Status divide_kernel(const Other& other) {
    if (detail::ExactSum<Real> count = count_; !count.subtract(other.count_, weight_error(other))) {
      return detail::impossible_removal;
    }
    if constexpr (requires { kernel_.divide(other.kernel_, Real{}); }) {
      return kernel_.divide(other.kernel_, weight_error(other));
    } else {
      return kernel_.divide(other.kernel_);
    }
  }

  /// Checks the divided kernel, and brings the other members into line with it.
  template <class Other, class Precise>
  constexpr Status finish_removal(const L& likelihood, const Other& other, Precise& is_precise) {
    const Real error = weight_error(other);
    detail::ExactSum<Real> count = count_;
    static_cast<void>(count.subtract(other.count_, error));
    const detail::DoubleDouble<Real> constant = log_constant_ - other.log_constant_;

    const bool is_empty = count.is_negligible() && clear_kernel(likelihood);
    if (!is_empty && !is_possible(likelihood, count)) {
      return detail::impossible_removal;
    }
    const bool keeps_constant = error == 0 || count.is_negligible() ||
                                error * detail::magnitude(other.log_constant_.high) <=
                                    detail::removal_tolerance<Real> *
                                        (1 + count.value() + detail::magnitude(constant.high));
    if (!keeps_constant || !is_precise(kernel_)) {
      return detail::imprecise_removal;
    }
    count_ = count;
    log_constant_ = constant;
    if (is_empty) {
      count_.clear();
      log_constant_ = {};
      weightings_ = 0;
    }
    return {};
  }

  /// Once no observation is left, the kernel becomes 1, unless it says that it is far from that.
  constexpr bool clear_kernel([[maybe_unused]] const L& likelihood) {
    if constexpr (requires { kernel_.clear_if_negligible(); }) {
      return kernel_.clear_if_negligible();
    } else {
      kernel_ = likelihood.template kernel<Real>();
      return true;
    }
  }

  [[nodiscard]] constexpr bool is_possible([[maybe_unused]] const L& likelihood,
                                           const detail::ExactSum<Real>& count) const {
    if constexpr (detail::limits_removals<L, K, Real>()) {
      if (!count.is_negligible()) {
        return likelihood.allows(kernel_, count.value() + 2 * count.tolerance);
      }
    }
    return count.value() > 0;
  }

  K kernel_;
  detail::ExactSum<Real> count_;
  detail::DoubleDouble<Real> log_constant_;
  /// The most weights and decays, powers of 2 aside, that any observation has had.
  std::int64_t weightings_ = 0;
};

}  // namespace conjugate

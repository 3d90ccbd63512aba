/// \file
/// The predictive cache and the columns of independent parts, which are those of each part.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include <conjugate/core/detail/model_parts.hpp>
#include <conjugate/core/detail/statistic_columns.hpp>
#include <conjugate/core/update.hpp>
#include <conjugate/distributions/derived/independent.hpp>
#include <conjugate/kernels/detail/independent_kernel.hpp>

namespace conjugate::detail {

template <class Prior, class K>
class IndependentCache;

template <class... P, std::floating_point Real, Likelihood... L>
class IndependentCache<Independent<P...>, IndependentKernel<Real, L...>> {
  using K = IndependentKernel<Real, L...>;
  using Caches = std::tuple<CacheOf<P, L, KernelOf<L, Real>>...>;

 public:
  static constexpr bool depends_on_data = (!ConstantCache<CacheOf<P, L, KernelOf<L, Real>>> || ...);

  IndependentCache(const Independent<P...>& prior, const K& kernel)
      : caches_{tuple_of<sizeof...(P)>(
            [&]<std::size_t I>(IndexConstant<I> i) -> std::tuple_element_t<I, Caches> {
              const auto& part = std::get<i>(kernel.parts());
              return make_cache(std::get<i>(prior.parts()), part.likelihood(), part.kernel());
            })} {}

  template <class... Cells>
    requires(HasEvidence<PosteriorOf<P, L>, L> && ...)
  [[nodiscard]] std::optional<Real> log_predictive(const Independent<P...>& prior, const K& kernel,
                                                   const std::tuple<Cells...>& row) const {
    if (!is_good(kernel, row)) {
      return std::nullopt;  // the error then names the column
    }
    Real sum = 0;
    for_each_cell(row, [&](auto i, const auto& x) -> void {
      sum += log_predictive_of<Real>(std::get<i>(prior.parts()), std::get<i>(kernel.parts()),
                                     std::get<i>(caches_), x);
    });
    return sum;
  }

  [[nodiscard]] bool is_precise_for(const Independent<P...>& prior, const K& kernel) const {
    bool all = true;
    for_each_index<sizeof...(P)>([&](auto i) -> void {
      all = all && is_precise_with<std::tuple_element_t<i, std::tuple<L...>>>(
                       std::get<i>(prior.parts()), std::get<i>(caches_),
                       std::get<i>(kernel.parts()).kernel());
    });
    return all;
  }

 private:
  /// Only its kernel checks a vector.
  template <class Row>
  static bool is_good(const K& kernel, const Row& row) {
    bool all = true;
    for_each_cell(row, [&]<class T>([[maybe_unused]] auto i, [[maybe_unused]] const T& x) -> void {
      const auto& likelihood = std::get<i>(kernel.parts()).likelihood();
      if constexpr (TableOf<T, std::remove_cvref_t<decltype(likelihood)>>) {
        all = all && reduce<Real>(likelihood, x, Purpose::posterior).status;
      }
    });
    return all;
  }

  Caches caches_;
};

template <class Prior, class K>
class IndependentColumns;

/// The columns of each part's whole statistic, one part after another.
template <class... P, Likelihood... L>
class IndependentColumns<Independent<P...>, IndependentKernel<double, L...>> {
  using K = IndependentKernel<double, L...>;
  static constexpr std::size_t parts = sizeof...(P);

 public:
  static std::optional<IndependentColumns> of(const Independent<P...>& prior, const K& empty) {
    return [&]<std::size_t... I>(
               std::index_sequence<I...> /*parts*/) -> std::optional<IndependentColumns> {
      std::tuple own{StatisticColumns<P, L>::of(std::get<I>(prior.parts()),
                                                std::get<I>(empty.parts()).likelihood())...};
      if (!(std::get<I>(own) && ...)) {
        return std::nullopt;
      }
      return IndependentColumns{empty, std::move(std::get<I>(own)).value()...};
    }(std::index_sequence_for<P...>{});
  }

  [[nodiscard]] std::size_t size() const noexcept { return first_sum_[parts]; }
  [[nodiscard]] std::size_t derived_size() const noexcept { return first_value_[parts]; }

  template <class... Cells, class Add>
  [[nodiscard, gnu::always_inline]] bool terms(const std::tuple<Cells...>& row, Add add) const {
    return row_terms(row, add, std::index_sequence_for<P...>{});
  }

  template <class Add>
  [[nodiscard]] bool terms(const K& kernel, Add add) const {
    return terms(std::apply(
                     [](const Summary<L>&... each) -> std::tuple<const SufficientStatistic<L>&...> {
                       return {each.statistic()...};
                     },
                     kernel.parts()),
                 add);
  }

  [[nodiscard]] K kernel(const ColumnView& sums) const {
    using Parts = std::tuple<Summary<L>...>;
    K result = empty_;
    Restorer::resume(result,
                     Pending<Parts>{{tuple_of<parts>(
                         [&]<std::size_t I>(IndexConstant<I> i) -> std::tuple_element_t<I, Parts> {
                           return {std::get<i>(empty_.parts()).likelihood(),
                                   std::get<i>(parts_).statistic(part(sums, i))};
                         })}});
    return result;
  }

  [[nodiscard]] bool is_possible(const ColumnView& sums, double count, bool is_weighted) const {
    bool all = true;
    for_each_index<parts>([&](auto i) -> void {
      const ColumnView own = part(sums, i);
      all = all && (count > 0 || std::get<i>(parts_).count(own).high <= column_tolerance) &&
            std::get<i>(parts_).is_possible(own, is_weighted);
    });
    return all;
  }

  [[nodiscard]] bool is_allowed(const ColumnView& sums) const {
    bool all = true;
    for_each_index<parts>(
        [&](auto i) -> void { all = all && std::get<i>(parts_).is_allowed(part(sums, i)); });
    return all;
  }

  bool derive(const ColumnView& sums, double* out) const noexcept
    requires(StatisticColumns<P, L>::derives_values || ...)
  {
    bool all = true;
    for_each_index<parts>([&](auto i) -> void {
      all = all && std::get<i>(parts_).derive(part(sums, i), out + first_value_[i] * sums.stride);
    });
    return all;
  }

  /// The cells' log constants are in their parts, so the row has none.
  template <class... Cells>
  [[nodiscard]] bool add_log_predictive(const std::tuple<Cells...>& row,
                                        DoubleDouble<double> /*log_constant*/,
                                        const ColumnView& sums, std::span<double> out) const {
    bool all = true;
    for_each_cell(row, [&](auto i, const auto& x) -> void {
      all = all && std::get<i>(parts_).add_log_predictive(x, part(sums, i), out);
    });
    return all;
  }

 private:
  explicit IndependentColumns(K empty, StatisticColumns<P, L>... own)
      : empty_{std::move(empty)}, parts_{std::move(own)...} {
    for_each_index<parts>([this](auto i) -> void {
      first_sum_[i + 1] = first_sum_[i] + std::get<i>(parts_).size();
      first_value_[i + 1] = first_value_[i] + std::get<i>(parts_).derived_size();
    });
  }

  // A lambda could not be forced inline.
  template <class Row, class Add, std::size_t... I>
  [[gnu::always_inline]] bool row_terms(const Row& row, Add& add,
                                        std::index_sequence<I...> /*columns*/) const {
    return (cell_terms<I>(value_in(std::get<I>(row)), Shifted<Add>{&add, first_sum_[I]}) && ...);
  }

  template <std::size_t I, class T, class Add>
  [[gnu::always_inline]] bool cell_terms([[maybe_unused]] const T* x,
                                         [[maybe_unused]] Shifted<Add> add) const {
    if constexpr (std::same_as<T, std::nullopt_t>) {
      return true;
    } else {
      return x == nullptr || std::get<I>(parts_).terms(*x, add);
    }
  }

  [[nodiscard]] ColumnView part(const ColumnView& sums, std::size_t i) const noexcept {
    return sums.after(first_sum_[i], first_value_[i]);
  }

  K empty_;
  std::tuple<StatisticColumns<P, L>...> parts_;
  std::array<std::size_t, parts + 1> first_sum_{};
  std::array<std::size_t, parts + 1> first_value_{};
};

}  // namespace conjugate::detail

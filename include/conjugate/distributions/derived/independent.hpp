/// \file
/// Independent(d₁, …, dₙ): the joint distribution of independent parts, whose points are tuples. It
/// has whichever members all its parts have.
#pragma once

#include <concepts>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/detail/rows.hpp>
#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/distributions/concepts.hpp>

namespace conjugate {
namespace detail {

template <class D>
concept HasMean = requires(const D& d) { d.mean(); };

template <class D>
concept HasMode = requires(const D& d) { d.mode(); };

template <class D>
concept HasEntropy = requires(const D& d) { d.entropy(); };

template <class D, class Generator>
concept HasSample = requires(const D& d, Generator& generator) { d.sample(generator); };

}  // namespace detail

template <std::copyable... D>
  requires(sizeof...(D) > 0)
class Independent {
 public:
  static constexpr std::string_view name = "Independent";
  using real_type = std::common_type_t<detail::RealOf<D>...>;
  using value_type = std::tuple<typename detail::ValueOf<D>::type...>;

  constexpr explicit Independent(D... parts) : parts_{std::move(parts)...} {}
  constexpr explicit Independent(std::tuple<D...> parts) : parts_{std::move(parts)} {}

  [[nodiscard]] constexpr const std::tuple<D...>& parts() const& noexcept { return parts_; }
  [[nodiscard]] constexpr std::tuple<D...> parts() const&& { return parts_; }

  [[nodiscard]] constexpr Fields<Field<"parts", std::tuple<D...>>> fields() const {
    return {parts_};
  }

  /// A cell that is an empty `std::optional` is integrated out.
  template <detail::RowOfSize<sizeof...(D)> Row = value_type>
    requires(Distribution<D> && ...)
  [[nodiscard]] real_type log_pdf(const Row& point) const {
    detail::LogProduct<detail::Wide<real_type>> product;
    detail::for_each_cell(
        point, [&](auto i, const auto& x) -> void { product += std::get<i>(parts_).log_pdf(x); });
    return static_cast<real_type>(product.value().high);
  }

  template <detail::RowOfSize<sizeof...(D)> Row = value_type>
    requires(Distribution<D> && ...)
  [[nodiscard]] real_type pdf(const Row& point) const {
    return std::exp(log_pdf(point));
  }

  [[nodiscard]] auto mean() const
    requires(detail::HasMean<D> && ...)
  {
    return each([](const auto& d) -> std::remove_cvref_t<decltype(d.mean())> { return d.mean(); });
  }

  [[nodiscard]] value_type mode() const
    requires(detail::HasMode<D> && ...)
  {
    return each([](const auto& d) -> std::remove_cvref_t<decltype(d.mode())> { return d.mode(); });
  }

  [[nodiscard]] real_type entropy() const
    requires(detail::HasEntropy<D> && ...)
  {
    return std::apply([](const D&... d) -> real_type { return (d.entropy() + ...); }, parts_);
  }

  template <RandomGenerator Generator>
    requires(detail::HasSample<D, Generator> && ...)
  value_type sample(Generator& generator) const {
    return each(
        [&](const auto& d) -> decltype(d.sample(generator)) { return d.sample(generator); });
  }

 private:
  template <class Function>
  [[nodiscard]] auto each(Function f) const
      -> std::tuple<std::invoke_result_t<Function&, const D&>...> {
    return std::apply(
        [&](const D&... d) -> std::tuple<std::invoke_result_t<Function&, const D&>...> {
          return {f(d)...};
        },
        parts_);
  }

  std::tuple<D...> parts_;
};

/// KL(p ‖ q), which is the sum over the parts.
template <class... D>
typename Independent<D...>::real_type kl_divergence(const Independent<D...>& p,
                                                    const Independent<D...>& q) {
  typename Independent<D...>::real_type sum = 0;
  detail::for_each_index<sizeof...(D)>([&](auto i) -> void {
    sum += kl_divergence(std::get<i>(p.parts()), std::get<i>(q.parts()));
  });
  return sum;
}

}  // namespace conjugate

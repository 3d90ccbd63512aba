/// \file
/// The two sides of a regression.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <conjugate/core/concepts.hpp>
#include <conjugate/core/detail/tables.hpp>
#include <conjugate/core/parameters.hpp>

namespace conjugate {

namespace detail {

template <class T>
inline constexpr bool is_map = false;
template <class Plain, int Options, class Stride>
inline constexpr bool is_map<Eigen::Map<Plain, Options, Stride>> = true;

/// A copy of a `T` that does not change with what the `T` was made from, unless it is a view.
template <class T>
struct Owning : std::type_identity<T> {};
template <MatrixLike T>
  requires(!is_map<T>)
struct Owning<T> : std::type_identity<Evaluated<T>> {};
template <class T, std::size_t Size>
struct Owning<T[Size]> : std::type_identity<std::array<T, Size>> {};  // NOLINT(*-avoid-c-arrays)

}  // namespace detail

/// The predictors x and the outcomes y of a regression, with one row for each observation.
/// `RegressionData{row, 1.5}` is one observation. It owns both: an lvalue is copied, an rvalue is
/// moved, and an expression is evaluated. An `Eigen::Map` or a `std::span` stays a view.
template <detail::TableLike X, detail::TableOrNumber Y>
class RegressionData {
 public:
  using x_type = X;
  using y_type = Y;

  template <class GivenX, class GivenY>
  RegressionData(GivenX&& x, GivenY&& y)
      : x_(keep<X>(std::forward<GivenX>(x))), y_(keep<Y>(std::forward<GivenY>(y))) {}

  [[nodiscard]] const x_type& x() const& noexcept { return x_; }
  [[nodiscard]] x_type x() const&& { return x(); }
  [[nodiscard]] const y_type& y() const& noexcept { return y_; }
  [[nodiscard]] y_type y() const&& { return y(); }

 private:
  template <class T, class Given>
  static T keep(Given&& given) {
    if constexpr (std::is_array_v<std::remove_cvref_t<Given>>) {
      return std::to_array(given);
    } else {
      return T(std::forward<Given>(given));
    }
  }

  X x_;
  Y y_;
};

template <class X, class Y>
RegressionData(X&&, Y&&) -> RegressionData<typename detail::Owning<std::remove_cvref_t<X>>::type,
                                           typename detail::Owning<std::remove_cvref_t<Y>>::type>;

}  // namespace conjugate

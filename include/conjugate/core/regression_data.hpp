/// \file
/// The two sides of a regression.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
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

/// A table that is referred to where it was given, and copied when it goes anywhere else: by then
/// its buffer may be reused. What may be one observation is copied at once.
template <class T>
class Borrowed {
 public:
  explicit Borrowed(const T& table) : source_{&table} {
    if (const auto [rows, columns] = shape_of(table, Lay::as_row);
        rows == 1 && columns <= most_columns) {
      copy_.emplace(table);
    }
  }

  Borrowed(const Borrowed& other) : copy_{other.get()} {}
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): it may have to copy
  Borrowed(Borrowed&& other) : copy_{other.copy_ ? std::move(*other.copy_) : T{other.get()}} {}
  ~Borrowed() = default;

  Borrowed& operator=(Borrowed other) {
    copy_.emplace(other.copy_ ? std::move(*other.copy_) : T{other.get()});
    return *this;
  }

  [[nodiscard]] const T& get() const noexcept { return copy_ ? *copy_ : *source_; }

 private:
  const T* source_ = nullptr;
  std::optional<T> copy_;
};

/// How `RegressionData` keeps an argument that is forwarded as a `T&&`.
template <class T, class Plain = std::remove_cvref_t<T>>
using Kept = std::conditional_t<std::is_lvalue_reference_v<T> && std::is_class_v<Plain>,
                                Borrowed<Plain>, typename Owning<Plain>::type>;

/// The same for the predictors, which are one row if the outcome is a number.
template <class X, class Y>
using KeptPredictors = std::conditional_t<Number<std::remove_cvref_t<Y>>,
                                          typename Owning<std::remove_cvref_t<X>>::type, Kept<X>>;

template <class T>
struct Referring : std::type_identity<T> {};
template <class T>
struct Referring<Borrowed<T>> : std::type_identity<T> {};

template <class T>
using Referred = typename Referring<T>::type;

}  // namespace detail

/// The predictors x and the outcomes y of a regression, with one row for each observation.
/// `RegressionData{row, 1.5}` is one observation, and owns its row. A table that is an lvalue is
/// referred to, until the `RegressionData` is itself copied or moved. An `Eigen::Map` or a
/// `std::span` stays a view.
template <class X, class Y>
  requires detail::TableLike<detail::Referred<X>> && detail::TableOrNumber<detail::Referred<Y>>
class RegressionData {
 public:
  using x_type = detail::Referred<X>;
  using y_type = detail::Referred<Y>;

  template <class GivenX, class GivenY>
  RegressionData(GivenX&& x, GivenY&& y)
      : x_(keep<X>(std::forward<GivenX>(x))), y_(keep<Y>(std::forward<GivenY>(y))) {}

  [[nodiscard]] const x_type& x() const& noexcept { return get(x_); }
  [[nodiscard]] x_type x() const&& { return x(); }
  [[nodiscard]] const y_type& y() const& noexcept { return get(y_); }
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

  template <class T>
  static const detail::Referred<T>& get(const T& kept) noexcept {
    if constexpr (std::same_as<T, detail::Referred<T>>) {
      return kept;  // NOLINT(bugprone-return-const-ref-from-parameter): it is a member
    } else {
      return kept.get();
    }
  }

  X x_;
  Y y_;
};

template <class X, class Y>
RegressionData(X&&, Y&&) -> RegressionData<detail::KeptPredictors<X, Y>, detail::Kept<Y>>;

}  // namespace conjugate

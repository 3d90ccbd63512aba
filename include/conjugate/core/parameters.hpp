/// \file
/// Named parameters. Wherever books disagree on what a number means, the caller says which it is.
/// They only carry a value: whatever receives one checks it.
#pragma once

#include <concepts>
#include <string_view>
#include <type_traits>
#include <utility>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/concepts.hpp>

namespace conjugate {
namespace detail {

template <class T>
struct Named {
  using value_type = T;
  T value;
};

/// An Eigen matrix or expression, told by its members so that this header needs no Eigen.
template <class T>
concept MatrixLike = requires { typename T::PlainObject; };

template <MatrixLike T>
struct Evaluation : std::type_identity<typename T::PlainObject> {};

template <MatrixLike T>
  requires requires { typename T::DenseMatrixType; }
struct Evaluation<T> : std::type_identity<typename T::DenseMatrixType> {};

/// The dense matrix that holds the value of a `T`.
template <MatrixLike T>
using Evaluated = typename Evaluation<T>::type;

template <class T>
concept NumberOrMatrix = Number<T> || MatrixLike<T>;

}  // namespace detail

/// Events for each unit of time or space: the reciprocal of a `Scale`.
template <Number T>
struct Rate : detail::Named<T> {
  constexpr explicit Rate(T rate) noexcept : detail::Named<T>{rate} {}
};

/// The unit in which a variable is measured: multiplying the scale multiplies the variable.
/// It may be a matrix, which it evaluates and owns.
template <detail::NumberOrMatrix T>
struct Scale : detail::Named<T> {
  constexpr explicit Scale(T scale) noexcept : detail::Named<T>{std::move(scale)} {}
};

template <detail::MatrixLike T>
Scale(T) -> Scale<detail::Evaluated<T>>;

/// σ². `StdDev` and `Precision` may stand for it everywhere.
template <Number T>
struct Variance : detail::Named<T> {
  constexpr explicit Variance(T variance) noexcept : detail::Named<T>{variance} {}
};

/// σ.
template <Number T>
struct StdDev : detail::Named<T> {
  constexpr explicit StdDev(T stddev) noexcept : detail::Named<T>{stddev} {}
};

/// 1/σ², or the inverse of a covariance matrix.
template <detail::NumberOrMatrix T>
struct Precision : detail::Named<T> {
  constexpr explicit Precision(T precision) noexcept : detail::Named<T>{std::move(precision)} {}
};

template <detail::MatrixLike T>
Precision(T) -> Precision<detail::Evaluated<T>>;

/// A covariance matrix, which it evaluates and owns. A `Precision` matrix may stand for it.
template <detail::MatrixLike T>
struct Covariance : detail::Named<T> {
  constexpr explicit Covariance(T covariance) noexcept : detail::Named<T>{std::move(covariance)} {}
};

template <detail::MatrixLike T>
Covariance(T) -> Covariance<detail::Evaluated<T>>;

/// The variance of a sample, with divisor n − 1, as SQL's `VAR_SAMP` returns it.
template <Number T>
struct SampleVariance : detail::Named<T> {
  constexpr explicit SampleVariance(T variance) noexcept : detail::Named<T>{variance} {}
};

/// The time, area or population over which events are counted.
template <Number T>
struct Exposure : detail::Named<T> {
  constexpr explicit Exposure(T exposure) noexcept : detail::Named<T>{exposure} {}
};

/// The number of items in a lot that is sampled without replacement.
template <Number T>
struct Population : detail::Named<T> {
  constexpr explicit Population(T population) noexcept : detail::Named<T>{population} {}
};

/// How many times an observation counts. It may be a fraction, and it is not a noise precision.
template <Number T>
struct Weight : detail::Named<T> {
  constexpr explicit Weight(T weight) noexcept : detail::Named<T>{weight} {}
};

namespace detail {

template <class T>
struct UnnamedType : std::type_identity<T> {};

template <class T>
  requires std::derived_from<T, Named<typename T::value_type>>
struct UnnamedType<T> : std::type_identity<typename T::value_type> {};

/// The type that a named parameter carries, and any other type itself.
template <class T>
using Unnamed = typename UnnamedType<T>::type;

template <class T, template <class> class Name>
concept NamedAs = std::same_as<T, Name<typename T::value_type>>;

}  // namespace detail

/// A `Rate` or a `Scale`.
template <class T>
concept RateOrScale =
    Number<typename T::value_type> && (detail::NamedAs<T, Rate> || detail::NamedAs<T, Scale>);

/// A `Variance`, `StdDev` or `Precision`.
template <class T>
concept Spread =
    Number<typename T::value_type> &&
    (detail::NamedAs<T, Variance> || detail::NamedAs<T, StdDev> || detail::NamedAs<T, Precision>);

/// A `Covariance` or `Precision` matrix.
template <class T>
concept MatrixSpread = detail::MatrixLike<typename T::value_type> &&
                       (detail::NamedAs<T, Covariance> || detail::NamedAs<T, Precision>);

namespace detail {

/// The rate that `given` stands for, checked.
template <std::floating_point Real, RateOrScale Given>
constexpr Real require_rate(std::string_view context, Given given) {
  if constexpr (NamedAs<Given, Rate>) {
    return require_positive<Real>(context, "rate", given.value);
  } else {
    const auto scale = require_positive<Wide<Real>>(context, "scale", given.value);
    return require_positive<Real>(context, "1/scale", 1 / scale);
  }
}

/// The variance that `given` stands for, checked.
template <std::floating_point Real, Spread Given>
constexpr Real require_variance(std::string_view context, Given given) {
  if constexpr (NamedAs<Given, Variance>) {
    return require_positive<Real>(context, "variance", given.value);
  } else if constexpr (NamedAs<Given, StdDev>) {
    const auto stddev = require_positive<Wide<Real>>(context, "stddev", given.value);
    return require_positive<Real>(context, "stddev squared", stddev * stddev);
  } else {
    const auto precision = require_positive<Wide<Real>>(context, "precision", given.value);
    return require_positive<Real>(context, "1/precision", 1 / precision);
  }
}

}  // namespace detail
}  // namespace conjugate

/// \file
/// What counts as a number, and which real type a list of arguments selects.
#pragma once

#include <concepts>
#include <type_traits>

#include <conjugate/detail/support/linkage.hpp>

namespace conjugate::detail {

/// Any built-in arithmetic type, `bool` included.
template <class T>
concept Number = std::is_arithmetic_v<T>;

/// What the library needs of `std::copyable`, which is far slower to compile.
template <class T>
concept Copyable =
    std::is_object_v<T> && std::is_copy_constructible_v<T> && std::is_copy_assignable_v<T>;

/// The widest floating-point type among the arguments. Integers take no part, and give `double` if
/// they are all there is.
template <class... Arguments>
using DeducedReal =
    std::conditional_t<(std::floating_point<Arguments> || ...),
                       std::common_type_t<float, std::conditional_t<std::floating_point<Arguments>,
                                                                    Arguments, float>...>,
                       double>;

/// The type in which results for `Real` are computed: the wider of it and `double`.
template <std::floating_point Real>
using Wide = std::common_type_t<Real, double>;

/// A parameter of this type takes no part in deduction, so that any number converts to it.
template <class T>
using Exactly = std::type_identity_t<T>;

/// `T` itself, as a type that depends on `Parameter`. A template that names it then instantiates
/// nothing until it is used.
template <class T, class Parameter>
using Dependent = std::conditional_t<true, T, Parameter>;

/// A `float` distribution of the library as a `double` one, and any other as it is.
template <class D>
constexpr const D& widened(const D& d) noexcept {
  return d;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass lvalues
}

template <template <class> class Family>
  requires std::constructible_from<Family<double>, const Family<float>&>
constexpr Family<double> widened(const Family<float>& d) {
  return Family<double>{d};
}

}  // namespace conjugate::detail

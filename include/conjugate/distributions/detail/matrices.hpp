/// \file
/// Reading and checking the vectors and matrices that are given to a distribution.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include <conjugate/core/detail/matrix_fields.hpp>
#include <conjugate/core/detail/tables.hpp>
#include <conjugate/detail/numerics/linear_algebra/positive_definite.hpp>
#include <conjugate/distributions/detail/points.hpp>

namespace conjugate::detail {

template <class T>
struct Entries {};

template <NumberRange T>
  requires(!MatrixLike<T>)
struct Entries<T> : std::type_identity<Element<T>> {
  static constexpr int size = Eigen::Dynamic;
};

template <MatrixLike T>
struct Entries<T> : std::type_identity<typename T::Scalar> {
  static constexpr int size =
      T::RowsAtCompileTime == 1 ? T::ColsAtCompileTime : T::RowsAtCompileTime;
};

/// The number type of a vector or a matrix.
template <class T>
using EntryOf = typename Entries<std::remove_cvref_t<T>>::type;

/// The compile-time size of a vector or a square matrix.
template <class T>
inline constexpr int size_of = Entries<std::remove_cvref_t<T>>::size;

/// The same two for a vector together with a named matrix.
template <class Mean, class Named, class... Others>
using DeducedEntry = DeducedReal<EntryOf<Mean>, EntryOf<typename Named::value_type>, Others...>;

template <class Mean, class Named>
inline constexpr int deduced_size = fixed_size(size_of<Mean>, size_of<typename Named::value_type>);

/// A copy of a point of the given size. It throws for a NaN.
template <std::floating_point Real, int Size, VectorLike Given>
Vector<Real, Size> read_vector(std::string_view context, Given& given, std::int64_t size) {
  Vector<Real, Size> result = Vector<Real, Size>::Zero(size);
  if constexpr (MatrixLike<std::remove_cv_t<Given>>) {
    const auto& values = given.eval();
    read_point(context, values, result);
  } else {
    read_point(context, given, result);
  }
  return result;
}

template <class Values>
[[gnu::cold, gnu::noinline]] void require_each_finite(std::string_view context, const char* name,
                                                      const Values& values) {
  for (std::int64_t i = 0; i < values.size(); ++i) {
    check_finite(values(i / values.cols(), i % values.cols())).in(name).at(i).require(context);
  }
}

/// A sum that is finite has no other kind of term.
template <class Values>
void require_finite_entries(std::string_view context, const char* name, const Values& values) {
  if (!is_finite(values.sum())) {
    require_each_finite(context, name, values);
  }
}

/// A parameter that is a vector of finite numbers.
template <std::floating_point Real, int Size, VectorLike Given>
Vector<Real, Size> require_vector(std::string_view context, const char* name, Given& given) {
  if constexpr (std::same_as<std::remove_cv_t<Given>, Vector<Real, Size>>) {  // the library's own
    if (given.size() > 0 && is_finite(given.sum())) {
      return given;
    }
  }
  if constexpr (requires { std::size(given); }) {
    const std::int64_t size = Size == Eigen::Dynamic ? std::ssize(given) : Size;
    if (size == 0) {
      Status{size, "it must be at least 1"}.in("the size").of_size().require(context);
    }
    Vector<Real, Size> result = read_vector<Real, Size>(context, given, size);
    require_finite_entries(context, name, result);
    return result;
  } else {
    std::vector<Element<Given>> copy;
    std::ranges::copy(given, std::back_inserter(copy));
    return require_vector<Real, Size>(context, name, copy);
  }
}

/// A copy of a matrix of finite numbers. A size of −1 stands for any from 1 up.
template <class Result, MatrixLike Given>
Result require_matrix(std::string_view context, const char* name, const Given& given,
                      std::int64_t rows, std::int64_t columns) {
  const auto expected = [](std::int64_t wanted, std::int64_t own) -> std::int64_t {
    return wanted < 0 ? std::max<std::int64_t>(own, 1) : wanted;
  };
  check_size("the number of rows", given.rows(), expected(rows, given.rows())).require(context);
  check_size("the number of columns", given.cols(), expected(columns, given.cols()))
      .require(context);
  const Evaluated<Given>& values = given;
  Result result;
  result.resize(given.rows(), given.cols());
  for (std::int64_t j = 0; j < result.cols(); ++j) {
    for (std::int64_t i = 0; i < result.rows(); ++i) {
      result(i, j) = static_cast<typename Result::Scalar>(values(i, j));
    }
  }
  require_finite_entries(context, name, result);
  return result;
}

/// The upper triangle of a square matrix, or nothing unless it is symmetric to half its digits.
template <std::floating_point Real, int Size, MatrixLike Given,
          class Square = typename PositiveDefinite<Real, Size>::Square>
std::optional<Square> read_symmetric(std::string_view context, const Given& given,
                                     std::int64_t size) {
  size = size < 0 ? std::max<std::int64_t>(given.rows(), 1) : size;
  auto a = require_matrix<Square>(context, "matrix entry", given, size, size);
  const Real tolerance = std::sqrt(
      std::max<Real>(static_cast<Real>(epsilon<DeducedReal<EntryOf<Given>>>), epsilon<double>));
  for (std::int64_t j = 0; j < size; ++j) {
    for (std::int64_t k = j + 1; k < size; ++k) {
      if (a(j, k) == a(k, j)) {
        continue;
      }
      if (magnitude(a(j, k) - a(k, j)) >
          tolerance * std::sqrt(magnitude(a(j, j))) * std::sqrt(magnitude(a(k, k)))) {
        return std::nullopt;
      }
      a(k, j) = a(j, k) += (a(k, j) - a(j, k)) / 2;
    }
  }
  return a;
}

/// The index of the first pivot that is no more than rounding error, or else the size. If a pivot
/// has lost two digits, the work is done again in double-double.
template <class Square>
std::int64_t factorize(Square& a) {
  using Real = typename Square::Scalar;
  const Square given = a;
  const auto floors = given.diagonal().cwiseAbs();
  if (factorize(a, floors / 128) == a.rows()) {
    return a.rows();
  }
  a = given;
  return factorize_precisely(a, floors * (static_cast<Real>(a.rows()) * epsilon<Real>));
}

/// A matrix at which a density is wanted: nothing unless it is symmetric and positive definite.
template <std::floating_point Real, int Size, MatrixLike Given>
std::optional<PositiveDefinite<Real, Size>> read_positive_definite(std::string_view context,
                                                                   const Given& given,
                                                                   std::int64_t size) {
  auto a = read_symmetric<Real, Size>(context, given, size);
  return a && factorize(*a) == size ? std::optional{PositiveDefinite<Real, Size>{*a}}
                                    : std::nullopt;
}

template <std::floating_point Real, int Size, MatrixLike Given>
typename PositiveDefinite<Real, Size>::Square require_symmetric(std::string_view context,
                                                                const Given& given,
                                                                std::int64_t size) {
  const auto a = read_symmetric<Real, Size>(context, given, size);
  if (!a) {
    refuse(context, "the matrix is not symmetric");
  }
  return *a;
}

inline constexpr std::string_view not_regular =
    "the matrix would not be positive definite, or would pass the limit of its real type";

/// Checks the factorisation of a computed matrix.
template <std::floating_point Real, int Size>
PositiveDefinite<Real, Size> require_regular(std::string_view context,
                                             PositiveDefinite<Real, Size> a) {
  refuse_if(!a.is_regular(), context, not_regular);
  return a;
}

template <std::floating_point Real>
PositiveDefinite<Real, 1> one_by_one(Exactly<Real> value) {
  return PositiveDefinite<Real, 1>{PositiveDefinite<Real, 1>::Square::Constant(value)};
}

/// The matrix that a `Covariance` or `Scale` holds, or the inverse of a `Precision`'s.
template <std::floating_point Real, int Size, class Named>
PositiveDefinite<Real, Size> require_positive_definite(std::string_view context, const Named& given,
                                                       std::int64_t size = Size) {
  auto a = require_symmetric<Real, Size>(context, given.value, size);
  if (const std::int64_t j = factorize(a); j < a.rows()) {
    Status{a(j, j), "the matrix must be positive definite"}
        .in("the pivot of row")
        .at(j)
        .require(context);
  }
  return require_regular(context, PositiveDefinite<Real, Size>{a, NamedAs<Named, Precision>});
}

/// The same for a matrix that is factorised already, in any real type and of a fixed size or not.
template <std::floating_point Real, int Size, std::floating_point OtherReal, int Other>
PositiveDefinite<Real, Size> require_positive_definite(std::string_view context,
                                                       const PositiveDefinite<OtherReal, Other>& a,
                                                       std::int64_t size = Size) {
  require_same_size(context, a.size(), size < 0 ? a.size() : size);
  PositiveDefinite<Real, Size> result{a};
  refuse_if(!result.is_regular(), context, not_regular);
  return result;
}

/// A `Covariance` or a `Precision`, or the `PositiveDefinite` that the library makes of one.
template <class T>
concept SpreadOrFactor = MatrixSpread<T> || requires(const T& a) { a.is_inverted(); };

/// Independent standard normal draws.
template <std::floating_point Real, int Size, class Source>
Vector<Real, Size> normal_variates(Source& source, std::int64_t size) {
  Vector<Real, Size> z = Vector<Real, Size>::Zero(size);
  for (Real& value : z) {
    value = source.normal();
  }
  return z;
}

}  // namespace conjugate::detail

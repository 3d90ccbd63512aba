/// \file
/// A type lists its named fields once, and printing and comparison follow from the list.
///
///     static constexpr std::string_view name = "Beta";
///     constexpr Fields<Real, Real> fields() const { return {{"alpha", a_}, {"beta", b_}}; }
#pragma once

#include <concepts>
#include <cstddef>
#include <iosfwd>
#include <ranges>
#include <string_view>
#include <tuple>

namespace conjugate {

/// A field's name, and a reference to its value.
template <class T>
struct Field {
  std::string_view name;
  const T& value;  // NOLINT(cppcoreguidelines-avoid-const-or-ref-data-members): a passing view
};

/// A field's name, and a value that its object does not store.
template <class T>
struct Computed {
  std::string_view name;
  T value;
};

template <class... Types>
using Fields = std::tuple<Field<Types>...>;

/// A type with a `name` and a list of `fields()`.
template <class T>
concept HasFields = requires(const T& object) {
  { T::name } -> std::convertible_to<std::string_view>;
  object.fields();
};

namespace detail {

template <class AnyField>
constexpr bool same_value(const AnyField& left, const AnyField& right) {
  if constexpr (requires { left.value.rows(); }) {  // Eigen does not compare unequal sizes
    return left.value.rows() == right.value.rows() && left.value.cols() == right.value.cols() &&
           left.value == right.value;
  } else {
    return left.value == right.value;
  }
}

template <class Stream, class T>
void print_value(Stream& stream, const T& value) {
  if constexpr (std::ranges::input_range<const T> && !std::convertible_to<T, std::string_view>) {
    const char* separator = "";
    stream << '[';
    for (const auto& element : value) {
      stream << separator;
      print_value(stream, element);
      separator = ", ";
    }
    stream << ']';
  } else if constexpr (requires { value.rowwise(); }) {
    for (decltype(value.rows()) i = 0; i < value.rows(); ++i) {
      stream << (i == 0 ? "[" : ", ");
      print_value(stream, value.row(i));
    }
    stream << ']';
  } else {
    stream << value;
  }
}

}  // namespace detail

/// Two objects are equal when all their fields are.
template <HasFields T>
constexpr bool operator==(const T& left, const T& right) {
  return std::apply(
      [&](const auto&... lefts) -> bool {
        return std::apply(
            [&](const auto&... rights) -> bool {
              return (detail::same_value(lefts, rights) && ...);
            },
            right.fields());
      },
      left.fields());
}

/// Prints as `Gamma(shape = 2, rate = 4)`, with the stream's precision.
template <class Traits, HasFields T>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                             const T& object) {
  const char* separator = "";
  const auto print_field = [&](const auto& field) -> void {
    stream << separator << field.name << " = ";
    detail::print_value(stream, field.value);
    separator = ", ";
  };
  stream << T::name << '(';
  std::apply([&](const auto&... fields) -> void { (print_field(fields), ...); }, object.fields());
  return stream << ')';
}

namespace likelihood {
// Argument-dependent lookup does not leave a type's own namespace.
using conjugate::operator==;
using conjugate::operator<<;
}  // namespace likelihood
}  // namespace conjugate

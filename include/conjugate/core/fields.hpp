/// \file
/// A type lists its named fields once, and printing, comparison and saving follow from the list.
///
///     static constexpr std::string_view name = "Gamma";
///     Fields<Field<"shape", double>, Field<"rate", double, Rate>> fields() const {
///       return {shape_, rate_};
///     }
///
/// Loading passes the values, in that order, to a static `from_fields` if there is one, and else to
/// the constructor.
#pragma once

#include <concepts>
#include <cstddef>
#include <iosfwd>
#include <ranges>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <conjugate/detail/support/fixed_string.hpp>

namespace conjugate {

/// A reference to a member. `Named`, such as `Rate`, is how the constructor takes it.
template <detail::FixedString Name, class T, template <class> class Named = std::type_identity_t>
struct Field {
  using value_type = T;
  using argument_type = Named<T>;
  static constexpr std::string_view name = Name.text;
  static constexpr bool is_shown = true;

  constexpr Field(const T& member) noexcept : value{member} {}
  Field(const T&&) = delete;

  const T& value;  // NOLINT(cppcoreguidelines-avoid-const-or-ref-data-members): a passing view
};

/// A field whose value is not stored as such.
template <detail::FixedString Name, class T>
struct ComputedField {
  using value_type = T;
  using argument_type = T;
  static constexpr std::string_view name = Name.text;
  static constexpr bool is_shown = true;

  constexpr ComputedField(T computed) : value{std::move(computed)} {}

  T value;
};

/// Bookkeeping, such as a rounding error: it is saved, but neither printed nor compared.
template <detail::FixedString Name, class T>
struct HiddenField : Field<Name, T> {
  using Field<Name, T>::Field;
  static constexpr bool is_shown = false;
};

template <class... Each>
struct Fields : Each... {};

namespace detail {

template <class... Each>
void accept_fields(const Fields<Each...>& fields);

/// A member named `fields` that returns anything else is none of the library's business.
template <class T>
concept ListsFields = requires(const T& object) { detail::accept_fields(object.fields()); };

}  // namespace detail

/// A type with a `name` and a list of `fields()`.
template <class T>
concept HasFields = detail::ListsFields<T> && requires {
  { T::name } -> std::convertible_to<std::string_view>;
};

namespace detail {

template <class T>
concept HasName = std::convertible_to<decltype(T::name), std::string_view> &&
                  !std::is_member_pointer_v<decltype(&T::name)>;

/// The list of a type that does not keep its own: static `fields(object)` and `from_fields`.
template <class T>
struct SavedForm {};

template <class T>
concept HasSavedForm = requires(const T& object) { SavedForm<T>::fields(object); };

/// A part of an object needs no name, and a type that holds nothing needs no list.
template <class T>
concept Listed = ListsFields<T> || HasSavedForm<T> || std::is_empty_v<T>;

template <HasSavedForm T>
constexpr auto fields_of(const T& object) -> decltype(SavedForm<T>::fields(object)) {
  return SavedForm<T>::fields(object);
}

template <ListsFields T>
constexpr auto fields_of(const T& object) -> decltype(object.fields()) {
  return object.fields();
}

template <Listed T>
  requires(!ListsFields<T> && !HasSavedForm<T>)
constexpr Fields<> fields_of(const T& /*object*/) {
  return {};
}

template <Listed T>
using FieldsOf = decltype(fields_of(std::declval<const T&>()));

template <class First, class... Each>
constexpr Fields<First, Each...> joined(const First& first, const Fields<Each...>& rest) {
  return {first, static_cast<const Each&>(rest)...};
}

template <class... Each>
constexpr std::tuple<typename Each::value_type...> values_of(const Fields<Each...>& fields) {
  return {static_cast<const Each&>(fields).value...};
}

template <class Visit, class... Each>
constexpr void for_each_field([[maybe_unused]] const Fields<Each...>& fields,
                              [[maybe_unused]] Visit visit) {
  (visit(static_cast<const Each&>(fields)), ...);
}

/// A `DoubleDouble`, which is compared and printed as the one number that it stands for.
template <class T>
concept AnyDoubleDouble = !Listed<T> && requires(const T& x) { x.value() + x.high + x.low; };

template <class T>
concept EigenDense = requires(const T& x) { x.rowwise(); };

template <class T>
concept Optional = requires(const T& x) { x.has_value(); };

template <class T>
concept PlainRange = std::ranges::sized_range<const T> && !Listed<T> && !Optional<T>;

template <class T>
inline constexpr bool is_tuple = false;

template <class... Each>
inline constexpr bool is_tuple<std::tuple<Each...>> = true;

template <std::size_t I>
using IndexConstant = std::integral_constant<std::size_t, I>;

/// Calls `visit` with each index below `Size`, as a constant.
template <std::size_t Size, class Visit>
[[gnu::always_inline]] constexpr void for_each_index(Visit visit) {
  [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) -> void {
    (visit(IndexConstant<I>{}), ...);
  }(std::make_index_sequence<Size>{});
}

template <class... Each>
consteval bool can_compare_each(std::type_identity<Fields<Each...>> /*fields*/);

template <class... Each>
consteval bool can_compare_each(std::type_identity<std::tuple<Each...>> /*parts*/);

template <class T>
consteval bool can_compare() {
  if constexpr (!EigenDense<T> && (PlainRange<T> || Optional<T>)) {
    return can_compare<typename T::value_type>();
  } else if constexpr (is_tuple<T>) {
    return can_compare_each(std::type_identity<T>{});
  } else if constexpr (requires(const T& x) { x == x; }) {
    return true;
  } else if constexpr (Listed<T>) {
    return can_compare_each(std::type_identity<FieldsOf<T>>{});
  } else {
    return false;
  }
}

template <class... Each>
consteval bool can_compare_each(std::type_identity<Fields<Each...>> /*fields*/) {
  return ((!Each::is_shown || can_compare<typename Each::value_type>()) && ...);
}

template <class... Each>
consteval bool can_compare_each(std::type_identity<std::tuple<Each...>> /*parts*/) {
  return (can_compare<Each>() && ...);
}

template <class T>
constexpr bool same_value(const T& left, const T& right);

template <class F>
constexpr bool same_field([[maybe_unused]] const F& left, [[maybe_unused]] const F& right) {
  if constexpr (F::is_shown) {
    return same_value(left.value, right.value);
  } else {
    return true;
  }
}

template <class... Each>
constexpr bool same_fields([[maybe_unused]] const Fields<Each...>& left,
                           [[maybe_unused]] const Fields<Each...>& right) {
  return (same_field<Each>(left, right) && ...);
}

/// By a type's own `==` where it has one, and else by its fields.
template <class T>
constexpr bool same_value(const T& left, const T& right) {
  if constexpr (EigenDense<T>) {  // Eigen does not compare unequal sizes
    return left.rows() == right.rows() && left.cols() == right.cols() && left == right;
  } else if constexpr (PlainRange<T>) {
    bool same = std::ranges::size(left) == std::ranges::size(right);
    for (auto a = left.begin(), b = right.begin(); same && a != left.end(); ++a, ++b) {
      same = same_value<std::ranges::range_value_t<T>>(*a, *b);
    }
    return same;
  } else if constexpr (Optional<T>) {
    return left && right ? same_value(*left, *right) : left.has_value() == right.has_value();
  } else if constexpr (is_tuple<T>) {
    bool same = true;
    for_each_index<std::tuple_size_v<T>>(
        [&](auto i) -> void { same = same && same_value(std::get<i>(left), std::get<i>(right)); });
    return same;
  } else if constexpr (AnyDoubleDouble<T>) {
    return left.value() == right.value();
  } else if constexpr (requires { left == right; }) {
    return left == right;
  } else {
    return same_fields(fields_of(left), fields_of(right));
  }
}

/// From C++26 on, a `std::optional` is a range too.
template <class T>
concept PrintedAsList = std::ranges::input_range<const T> &&
                        !std::convertible_to<T, std::string_view> && !Optional<T> && !HasFields<T>;

template <class Stream, Listed T>
void print_fields(Stream& stream, const T& object);

template <class Stream, class T>
void print_value(Stream& stream, const T& value) {
  if constexpr (PrintedAsList<T>) {
    const char* separator = "";
    stream << '[';
    for (const auto& element : value) {
      stream << std::exchange(separator, ", ");
      print_value(stream, element);
    }
    stream << ']';
  } else if constexpr (EigenDense<T>) {
    stream << '[';
    for (decltype(value.rows()) i = 0; i < value.rows(); ++i) {
      stream << (i == 0 ? "" : ", ");
      print_value(stream, value.row(i));
    }
    stream << ']';
  } else if constexpr (Optional<T>) {
    if (value) {
      print_value(stream, *value);
    } else {
      stream << "none";
    }
  } else if constexpr (is_tuple<T>) {
    for_each_index<std::tuple_size_v<T>>([&](auto i) -> void {
      stream << (i == 0 ? "[" : ", ");
      print_value(stream, std::get<i>(value));
    });
    stream << ']';
  } else if constexpr (AnyDoubleDouble<T>) {
    stream << value.value();
  } else if constexpr (requires { stream << value; }) {
    stream << value;
  } else if constexpr (Listed<T>) {
    print_fields(stream, value);
  } else {
    stream << "...";
  }
}

template <class Stream, Listed T>
void print_fields(Stream& stream, const T& object) {
  if constexpr (HasName<T>) {
    stream << T::name;
  }
  const char* separator = "";
  stream << '(';
  for_each_field(fields_of(object), [&]<class F>(const F& field) -> void {
    if constexpr (F::is_shown) {
      stream << std::exchange(separator, ", ") << F::name << " = ";
      print_value(stream, field.value);
    }
  });
  stream << ')';
}

}  // namespace detail

/// Two objects are equal when their fields are.
template <HasFields T>
  requires(detail::can_compare_each(std::type_identity<detail::FieldsOf<T>>{}))
constexpr bool operator==(const T& left, const T& right) {
  return detail::same_fields(left.fields(), right.fields());
}

/// Prints as `Gamma(shape = 2, rate = 4)`, with the stream's precision.
template <class Traits, HasFields T>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                             const T& object) {
  detail::print_fields(stream, object);
  return stream;
}

namespace likelihood {
// Argument-dependent lookup does not leave a type's own namespace.
using conjugate::operator==;
using conjugate::operator<<;
}  // namespace likelihood
}  // namespace conjugate

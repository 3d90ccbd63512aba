/// \file
/// The walk over an object's fields, which every saved form shares.
///
/// A writer has `put(scalar)`, `put_none()`, `put_list(size, put_item)`,
/// `put_object(type, put_all)` and `put_field(name, put_value)`. A reader has the same with `get`,
/// `is_at_object()` and `fail(rule)`.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/core/likelihood.hpp>

namespace conjugate::detail {

/// Empty for a part that has no name. A likelihood may share its name with a distribution.
template <class T>
std::string type_name() {
  if constexpr (HasName<T>) {
    return std::string{Likelihood<T> ? "likelihood::" : ""}.append(T::name);
  } else {
    return {};
  }
}

template <class T>
concept StdVector = std::same_as<T, std::vector<typename T::value_type>>;

template <class T>
concept StdArray = requires { typename std::tuple_size<T>::type; } &&
                   std::same_as<T, std::array<typename T::value_type, std::tuple_size_v<T>>>;

template <class T>
concept ColumnVector = EigenDense<T> && T::ColsAtCompileTime == 1;

/// A sum of several parts, which is saved as a plain number whenever it is one.
template <class T>
concept AnySum = requires(const T& sum) { sum.as_number(); };

template <class Writer, class T>
void save(Writer& writer, const T& value) {
  if constexpr (AnySum<T>) {
    if (const auto number = value.as_number()) {
      writer.put(*number);
      return;
    }
  }
  if constexpr (AnyDoubleDouble<T>) {
    save(writer, std::array{value.high, is_finite(value.high) ? value.low : 0});
  } else if constexpr (Listed<T>) {
    writer.put_object(type_name<T>(), [&]() -> void {
      for_each_field(fields_of(value), [&]<class F>(const F& field) -> void {
        static_assert(F::name != "type" && F::name != "version", "the format keeps this name");
        writer.put_field(F::name, [&]() -> void { save(writer, field.value); });
      });
    });
  } else if constexpr (Optional<T>) {
    value ? save(writer, *value) : writer.put_none();
  } else if constexpr (EigenDense<T>) {  // by rows, also if there is one column
    const auto put_row = [&](std::ptrdiff_t i) -> void {
      writer.put_list(static_cast<std::size_t>(value.cols()), [&](std::size_t j) -> void {
        writer.put(value(i, static_cast<std::ptrdiff_t>(j)));
      });
    };
    writer.put_list(static_cast<std::size_t>(value.rows()), [&](std::size_t row) -> void {
      const auto i = static_cast<std::ptrdiff_t>(row);
      ColumnVector<T> ? writer.put(value(i, 0)) : put_row(i);
    });
  } else if constexpr (StdVector<T> || StdArray<T>) {
    writer.put_list(value.size(), [&](std::size_t i) -> void {
      save<Writer, typename T::value_type>(writer, value[i]);
    });
  } else if constexpr (is_tuple<T>) {
    writer.put_list(std::tuple_size_v<T>, [&](std::size_t wanted) -> void {
      for_each_index<std::tuple_size_v<T>>(
          [&](auto i) -> void { i == wanted ? save(writer, std::get<i>(value)) : void(); });
    });
  } else {
    writer.put(value);
  }
}

/// What loading a `T` gives: the `T`, or `Pending` values if it is a part that its owner resumes.
template <class T>
struct Loading : std::type_identity<T> {};

template <class T>
using Loaded = typename Loading<T>::type;

template <class T, class List>
struct LoadingFields;

template <class T, class... Each>
struct LoadingFields<T, Fields<Each...>> {
  using Values = Pending<Loaded<typename Each::value_type>...>;
  static constexpr bool is_resumed =
      requires(T& part, Values values) { Restorer::resume(part, std::move(values)); };
  using type = std::conditional_t<is_resumed, Values, T>;
};

template <Listed T>
struct Loading<T> : LoadingFields<T, FieldsOf<T>> {};

template <class T>
struct Loading<std::vector<T>> : std::type_identity<std::vector<Loaded<T>>> {};

template <class T, class Reader>
Loaded<T> load(Reader& reader);

/// Calls `work()`, and hands the message of any error of ours to `on_error`.
template <std::invocable Work, class OnError>
std::invoke_result_t<Work> with_errors_to(Work work, [[maybe_unused]] OnError on_error) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
  try {
    return work();
  } catch (const std::logic_error& error) {
    on_error(error.what());
    throw;
  }
#else
  return work();
#endif
}

/// A value as the constructor takes it, such as a `Rate`.
template <class F, class Value>
auto as_argument(Value value) -> std::conditional_t<std::same_as<Value, typename F::value_type>,
                                                    typename F::argument_type, Value> {
  return decltype(as_argument<F>(std::move(value)))(std::move(value));
}

template <class T, class Reader, class... Each>
Loaded<T> load_object(Reader& reader, std::type_identity<Fields<Each...>> /*fields*/) {
  reader.get_object(type_name<T>(), {Each::name...});
  [[maybe_unused]] const auto get =
      [&]<class F>(std::type_identity<F> /*field*/) -> Loaded<typename F::value_type> {
    return reader.get_field(F::name, [&]() -> Loaded<typename F::value_type> {
      return load<typename F::value_type>(reader);
    });
  };
  // Braces, so that the fields are read in order.
  std::tuple<Loaded<typename Each::value_type>...> values{get(std::type_identity<Each>{})...};
  if constexpr (std::same_as<Loaded<T>, T>) {
    const auto make = [](Loaded<typename Each::value_type>&... each) -> T {
      return Restorer::make<T>(as_argument<Each>(std::move(each))...);
    };
    return with_errors_to([&]() -> T { return std::apply(make, values); },
                          [&](const char* message) -> void { reader.fail(message); });
  } else {
    return {std::move(values)};
  }
}

template <class Reader>
void require_length(Reader& reader, std::size_t found, std::ptrdiff_t wanted) {
  if (wanted >= 0 && std::cmp_not_equal(found, wanted)) {
    reader.fail("expected a list of " + std::to_string(wanted) + ", but found one of " +
                std::to_string(found));
  }
}

template <EigenDense T, class Reader>
T load_matrix(Reader& reader) {
  using Row =
      std::conditional_t<ColumnVector<T>, typename T::Scalar, std::vector<typename T::Scalar>>;
  const std::vector<Row> rows = load<std::vector<Row>>(reader);
  require_length(reader, rows.size(), T::RowsAtCompileTime);
  T matrix;
  if constexpr (ColumnVector<T>) {
    matrix.resize(std::ssize(rows));
    std::copy(rows.begin(), rows.end(), matrix.data());
  } else {
    std::ptrdiff_t columns = T::ColsAtCompileTime;
    for (const Row& row : rows) {
      require_length(reader, row.size(), columns);
      columns = std::ssize(row);
    }
    matrix.resize(std::ssize(rows), columns < 0 ? 0 : columns);
    for (std::ptrdiff_t i = 0; i < matrix.rows(); ++i) {
      for (std::ptrdiff_t j = 0; j < matrix.cols(); ++j) {
        matrix(i, j) = rows[static_cast<std::size_t>(i)][static_cast<std::size_t>(j)];
      }
    }
  }
  return matrix;
}

template <class Reader, class... Each>
std::tuple<Each...> load_tuple(Reader& reader, std::type_identity<std::tuple<Each...>> /*parts*/) {
  std::tuple<std::optional<Each>...> parts;
  std::size_t found = 0;
  reader.get_list([&]() -> void {
    if (found == sizeof...(Each)) {
      reader.fail("expected a list of " + std::to_string(found) + ", but found a longer one");
    }
    for_each_index<sizeof...(Each)>([&](auto i) -> void {
      if (i == found) {
        std::get<i>(parts).emplace(load<std::tuple_element_t<i, std::tuple<Each...>>>(reader));
      }
    });
    ++found;
  });
  require_length(reader, found, sizeof...(Each));
  return std::apply(
      [](std::optional<Each>&... each) -> std::tuple<Each...> {
        return {std::move(each).value()...};
      },
      parts);
}

template <class T, class Reader>
Loaded<T> load(Reader& reader) {
  if constexpr (AnySum<T>) {
    if (!reader.is_at_object()) {
      using Real = typename decltype(std::declval<const T&>().as_number())::value_type;
      const auto number = reader.template get<Real>();
      return with_errors_to([&]() -> T { return T::from_fields({number}, 0); },
                            [&](const char* /*message*/) -> void {
                              reader.fail("the sum is not finite, or cannot be negative");
                            });
    }
  }
  if constexpr (AnyDoubleDouble<T>) {
    const auto [high, low] = load<std::array<decltype(T::high), 2>>(reader);
    if (!is_finite(low)) {
      reader.fail("the second part of a number must be finite");
    }
    return {high, low};
  } else if constexpr (Listed<T>) {
    return load_object<T>(reader, std::type_identity<FieldsOf<T>>{});
  } else if constexpr (Optional<T>) {
    return reader.get_none() ? T{} : T{load<typename T::value_type>(reader)};
  } else if constexpr (EigenDense<T>) {
    return load_matrix<T>(reader);
  } else if constexpr (StdVector<T>) {
    Loaded<T> items;
    reader.get_list([&]() -> void { items.push_back(load<typename T::value_type>(reader)); });
    return items;
  } else if constexpr (StdArray<T>) {
    auto items = load<std::vector<typename T::value_type>>(reader);
    require_length(reader, items.size(), std::tuple_size_v<T>);
    return [&]<std::size_t... I>(std::index_sequence<I...> /*places*/) -> T {
      return {std::move(items[I])...};
    }(std::make_index_sequence<std::tuple_size_v<T>>{});
  } else if constexpr (is_tuple<T>) {
    return load_tuple(reader, std::type_identity<T>{});
  } else {
    return reader.template get<T>();
  }
}

/// A type that can be saved and loaded by itself.
template <class T>
concept Restorable = HasFields<T> && std::same_as<Loaded<T>, T>;

}  // namespace conjugate::detail

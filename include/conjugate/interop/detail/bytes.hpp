/// \file
/// An object as bytes, for another process on the same kind of machine. They are not for storage.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <conjugate/interop/detail/archive.hpp>

namespace conjugate::detail {

/// Each item starts with its kind, so bytes of another type are noticed.
enum class ByteTag : std::uint8_t { none, real, plain, text, list, object };

class ByteWriter {
 public:
  std::string bytes;

  /// A type with no list of fields goes as it lies in memory.
  template <class T>
  void put(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>,
                  "to be sent, a type must list its fields(): see docs/saving.md");
    start(std::floating_point<T> ? ByteTag::real : ByteTag::plain, sizeof(T));
    append(value);
  }

  void put(const std::string& text) {
    start(ByteTag::text, text.size());
    bytes += text;
  }

  void put_none() { start(ByteTag::none, 0); }

  template <std::invocable<std::size_t> Put>
  void put_list(std::size_t size, Put put_item) {
    start(ByteTag::list, size);
    for (std::size_t i = 0; i < size; ++i) {
      put_item(i);
    }
  }

  template <std::invocable Put>
  void put_object(const std::string& type, Put put_all) {
    start(ByteTag::object, 0);
    put(type);
    put_all();
  }

  template <std::invocable Put>
  static void put_field(std::string_view /*name*/, Put put_value) {
    put_value();
  }

 private:
  template <class T>
  void append(const T& value) {
    bytes.resize(bytes.size() + sizeof(T));
    std::memcpy(&bytes[bytes.size() - sizeof(T)], &value, sizeof(T));
  }

  /// A size under 255 takes one byte.
  void start(ByteTag tag, std::uint64_t size) {
    append(tag);
    append(static_cast<std::uint8_t>(std::min<std::uint64_t>(size, UINT8_MAX)));
    if (size >= UINT8_MAX) {
      append(size);
    }
  }
};

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) noexcept : rest_{bytes} {}

  [[noreturn]] static void fail(std::string_view rule) {
    detail::fail(ErrorKind::domain,
                 std::string{"the ranks disagree about the model: "}.append(rule));
  }

  template <class T>
  T get() {
    if constexpr (std::same_as<T, std::string>) {
      return T{take(start(ByteTag::text))};
    } else {
      if (start(std::floating_point<T> ? ByteTag::real : ByteTag::plain) != sizeof(T)) {
        fail("their numbers are of different types");
      }
      return take_as<T>();
    }
  }

  [[nodiscard]] bool is_at_object() const noexcept {
    return rest_.starts_with(static_cast<char>(ByteTag::object));
  }

  bool get_none() {
    return rest_.starts_with(static_cast<char>(ByteTag::none)) && start(ByteTag::none) == 0;
  }

  template <std::invocable Get>
  void get_list(Get get_item) {
    for (std::size_t left = start(ByteTag::list); left > 0; --left) {
      get_item();
    }
  }

  void get_object(const std::string& type, std::initializer_list<std::string_view> /*fields*/) {
    start(ByteTag::object);
    if (const auto found = get<std::string>(); found != type) {
      fail("one has \"" + type + "\" where another has \"" + found + '"');
    }
  }

  template <std::invocable Get>
  static std::invoke_result_t<Get> get_field(std::string_view /*name*/, Get get_value) {
    return get_value();
  }

  void finish() const { require_alike(rest_.empty()); }

 private:
  static void require_alike(bool are_alike) {
    if (!are_alike) {
      fail("their types differ");
    }
  }

  std::string_view take(std::size_t size) {
    require_alike(size <= rest_.size());
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  template <class T>
  T take_as() {
    std::array<char, sizeof(T)> raw{};
    take(sizeof(T)).copy(raw.data(), sizeof(T));
    return std::bit_cast<T>(raw);
  }

  std::size_t start(ByteTag tag) {
    require_alike(take_as<ByteTag>() == tag);
    const std::size_t size = take_as<std::uint8_t>();
    return size < UINT8_MAX ? size : static_cast<std::size_t>(take_as<std::uint64_t>());
  }

  std::string_view rest_;
};

template <Restorable T>
std::string to_bytes(const T& object) {
  ByteWriter writer;
  save(writer, object);
  return std::move(writer.bytes);
}

template <Restorable T>
T from_bytes(std::string_view bytes) {
  ByteReader reader{bytes};
  T object = load<T>(reader);
  reader.finish();
  return object;
}

}  // namespace conjugate::detail

/// \file
/// Saved state: every type that lists its fields converts to and from `nlohmann::json`.
///
///     const nlohmann::json saved = model;
///     const auto restored = saved.get<decltype(model)>();
///
/// docs/saving.md has the format.
#pragma once

#include <conjugate/detail/support/hide_macros.inc>
// The rest must come after it.
#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <initializer_list>
#include <limits>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <nlohmann/json.hpp>

#include <conjugate/detail/support/real_reader.hpp>
#include <conjugate/interop/detail/archive.hpp>
#include <conjugate/interop/detail/version_1.hpp>

namespace conjugate {

/// The version of the format that is written, and the newest that can be read.
inline constexpr int json_format_version = 2;

namespace detail {

/// Many tools hold every JSON number as a `double`, which rounds the integers from here on.
inline constexpr std::int64_t least_unsafe_integer = std::int64_t{1} << 53U;

template <class Json>
class JsonWriter {
 public:
  explicit JsonWriter(Json& root) noexcept : here_{&root} {}

  template <std::floating_point Real>
  void put(const Real& x) {
    if (is_nan(x)) {
      fail(ErrorKind::domain, "to_json: a NaN cannot be saved");
    }
    if (!is_finite(x)) {
      *here_ = x > 0 ? "inf" : "-inf";
    } else if constexpr (std::same_as<Real, long double>) {
      std::ostringstream text;
      text.imbue(std::locale::classic());
      text.precision(std::numeric_limits<Real>::max_digits10);
      text << x;
      *here_ = text.str();
    } else {
      *here_ = static_cast<double>(x);
    }
  }

  template <class T>
  void put(const T& value) {
    static_assert(std::constructible_from<Json, const T&>,
                  "to be saved, a type must list its fields(): see docs/saving.md");
    if constexpr (std::integral<T> && sizeof(T) >= sizeof(std::int64_t)) {
      if (magnitude(static_cast<double>(value)) >= static_cast<double>(least_unsafe_integer)) {
        *here_ = std::to_string(value);
        return;
      }
    }
    *here_ = value;
  }

  void put_none() { *here_ = nullptr; }

  template <std::invocable<std::size_t> Put>
  void put_list(std::size_t size, Put put_item) {
    *here_ = Json::array();
    for (std::size_t i = 0; i < size; ++i) {
      within(here_->emplace_back(), [&]() -> void { put_item(i); });
    }
  }

  template <std::invocable Put>
  void put_object(const std::string& type, Put put_all) {
    *here_ = Json::object();
    if (!type.empty()) {
      (*here_)["type"] = type;
      (*here_)["version"] = json_format_version;
    }
    put_all();
  }

  template <std::invocable Put>
  void put_field(std::string_view name, Put put_value) {
    within((*here_)[std::string{name}], put_value);
  }

 private:
  template <std::invocable Put>
  void within(Json& part, Put put_value) {
    Json* const outer = std::exchange(here_, &part);
    put_value();
    here_ = outer;
  }

  Json* here_;
};

/// Its errors name their place as a JSON pointer.
template <class Json>
class JsonReader {
 public:
  explicit JsonReader(const Json& root, std::string path = {})
      : here_{&root}, path_{std::move(path)} {}

  [[noreturn]] void fail(std::string_view rule) const {
    detail::fail(ErrorKind::domain,
                 ("from_json: " + (path_.empty() ? "" : "at " + path_ + ": ")).append(rule));
  }

  template <class T>
  T get() {
    if constexpr (std::same_as<T, bool>) {
      expect(here_->is_boolean(), "true or false");
    } else if constexpr (std::same_as<T, std::string>) {
      expect(here_->is_string(), "a string");
    }
    if constexpr (std::floating_point<T>) {
      return get_real<T>();
    } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
      return get_whole<T>();
    } else {
      return here_->template get<T>();
    }
  }

  [[nodiscard]] bool is_at_object() const noexcept { return here_->is_object(); }
  [[nodiscard]] bool get_none() const noexcept { return here_->is_null(); }

  template <std::invocable Get>
  void get_list(Get get_item) {
    expect(here_->is_array(), "a list");
    for (std::size_t i = 0; i < here_->size(); ++i) {
      const Step step{*this, (*here_)[i], std::to_string(i)};
      get_item();
    }
  }

  /// The version comes before the fields, which a newer one may have changed.
  void get_object(const std::string& type, std::initializer_list<std::string_view> fields) {
    expect(here_->is_object(), type.empty() ? "an object" : "an object of type " + type);
    if (!type.empty()) {
      const auto found = get_field("type", [this]() -> std::string { return get<std::string>(); });
      if (found != type) {
        fail("the type is \"" + found.substr(0, 100) + "\", but \"" + type + "\" is wanted");
      }
      const int version = get_field("version", [this]() -> int { return get<int>(); });
      if (version < 1 || version > json_format_version) {
        fail("the version is " + std::to_string(version) +
             ", but the newest that this release reads is " + std::to_string(json_format_version) +
             (version < 1 ? ", and the oldest is 1" : ""));
      }
      version_ = version;
      if (version == 1) {
        migrate(type);
      }
    }
    for (const std::string_view name : fields) {
      static_cast<void>(member(name));
    }
    for (auto entry = here_->begin(); entry != here_->end(); ++entry) {
      const std::string& key = entry.key();
      if (std::ranges::find(fields, key) == fields.end() &&
          (type.empty() || (key != "type" && key != "version"))) {
        fail("the field \"" + key.substr(0, 100) + "\" is unknown");
      }
    }
  }

  template <std::invocable Get>
  std::invoke_result_t<Get> get_field(std::string_view name, Get get_value) {
    const Step step{*this, member(name), name};
    return get_value();
  }

 private:
  /// Moves the reader into a part, for as long as it lives.
  class Step {
   public:
    Step(JsonReader& reader, const Json& part, std::string_view key)
        : reader_{&reader},
          outer_{std::exchange(reader.here_, &part)},
          length_{reader.path_.size()},
          version_{reader.version_} {
      reader.path_.append("/").append(key);
    }
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() {
      reader_->here_ = outer_;
      reader_->path_.resize(length_);
      reader_->version_ = version_;
    }

   private:
    JsonReader* reader_;
    const Json* outer_;
    std::size_t length_;
    int version_;
  };

  /// Goes on in a copy of the object, if its fields have changed since version 1.
  void migrate(const std::string& type) {
    std::optional<Json> migrated =
        migrated_from_version_1<JsonReader, JsonWriter<Json>>(type, *here_, path_);
    if (migrated) {
      here_ = &migrated_.emplace_front(std::move(*migrated));
    }
  }

  /// It may be written as 3, 3.0 or "3". Version 1 wrote even the greatest as numbers.
  template <std::integral T>
  T get_whole() const {
    std::string text;
    if (here_->is_string()) {
      text = here_->template get<std::string>();
    } else if (here_->is_number()) {
      const auto x = here_->template get<double>();
      expect(magnitude(x) < static_cast<double>(least_unsafe_integer) ||
                 (version_ == 1 && here_->is_number_integer()),
             "a whole number from 2^53 on to be a string, which no tool can have rounded");
      text = here_->is_number_float() && is_count(magnitude(x))
                 ? std::to_string(static_cast<std::int64_t>(x))
                 : here_->dump();
    }
    std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t> value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    expect(
        error == std::errc{} && end == text.data() + text.size() && static_cast<T>(value) == value,
        "a whole number in the range of its type");
    return static_cast<T>(value);
  }

  [[nodiscard]] const Json& member(std::string_view name) const {
    const auto found = here_->find(std::string{name});
    if (found == here_->end()) {
      fail(std::string{"the field \""}.append(name).append("\" is missing"));
    }
    return *found;
  }

  void expect(bool holds, const std::string& wanted) const {
    if (!holds) {
      fail("expected " + wanted + ", but found " +
           (here_->is_structured()
                ? std::string{"an "} + here_->type_name()
                : here_->dump(-1, ' ', true, Json::error_handler_t::replace).substr(0, 100)));
    }
  }

  template <std::floating_point Real>
  Real get_real() {
    if (here_->is_number()) {
      const auto x = static_cast<Real>(here_->template get<double>());
      expect(is_finite(x), "a number in the range of its type");
      return x;
    }
    expect(here_->is_string(), "a number");
    const auto& text = here_->template get_ref<const std::string&>();
    if (text == "inf" || text == "-inf") {
      return text == "inf" ? plus_infinity<Real>() : -plus_infinity<Real>();
    }
    expect(std::same_as<Real, long double>, "a number (only a long double is saved as text)");
    const std::optional<Real> x = reals_.template read<Real>(text);
    expect(x.has_value(), "a number");
    return x.value_or(0);
  }

  const Json* here_;
  std::string path_;
  int version_ = 1;  // of the nearest object that has one
  RealReader reals_;
  std::forward_list<Json> migrated_;
};

/// A type whose author has written its `to_json` keeps it.
template <class T>
concept HasOwnJson = requires(nlohmann::json& json, const T& object) { to_json(json, object); };

}  // namespace detail
}  // namespace conjugate

/// A failed conversion throws `std::domain_error`, and leaves its target as it was.
template <conjugate::detail::Restorable T>
  requires(!conjugate::detail::HasOwnJson<T>)
struct nlohmann::adl_serializer<T, void> {
  template <class Json>
  static void to_json(Json& json, const T& object) {
    Json whole;
    conjugate::detail::JsonWriter writer{whole};
    conjugate::detail::save(writer, object);
    json = std::move(whole);
  }

  template <class Json>
  static T from_json(const Json& json) {
    conjugate::detail::JsonReader reader{json};
    return conjugate::detail::load<T>(reader);
  }

  template <class Json>
  static void from_json(const Json& json, T& object) {
    object = from_json(json);
  }
};
// This must come last.
#include <conjugate/detail/support/restore_macros.inc>

/// \file
/// Saved state: every type that lists its fields converts to and from `nlohmann::json`.
///
///     const nlohmann::json saved = model;
///     const auto restored = saved.get<decltype(model)>();
///
/// docs/saving.md has the format.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <initializer_list>
#include <limits>
#include <locale>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include <conjugate/detail/support/real_reader.hpp>
#include <conjugate/interop/detail/archive.hpp>
#include <conjugate/interop/detail/version_1.hpp>
#include <conjugate/interop/detail/version_1_summary.hpp>

namespace conjugate {

/// The version of the format that is written, and the newest that can be read.
inline constexpr int json_format_version = 2;

namespace detail {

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
    } else if constexpr (std::integral<T>) {
      expect(
          here_->is_number_unsigned()
              ? here_->template get<std::uint64_t>() <= std::uint64_t{std::numeric_limits<T>::max()}
              : here_->is_number_integer() && fits<T>(here_->template get<std::int64_t>()),
          "a whole number in the range of its type");
    } else if constexpr (std::same_as<T, std::string>) {
      expect(here_->is_string(), "a string");
    }
    if constexpr (std::floating_point<T>) {
      return get_real<T>();
    } else {
      return here_->template get<T>();
    }
  }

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
          length_{reader.path_.size()} {
      reader.path_.append("/").append(key);
    }
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() {
      reader_->here_ = outer_;
      reader_->path_.resize(length_);
    }

   private:
    JsonReader* reader_;
    const Json* outer_;
    std::size_t length_;
  };

  /// Goes on in a copy of the object, if its fields have changed since version 1.
  void migrate(const std::string& type) {
    std::optional<Json> migrated =
        type == "Summary" ? summary_from_version_1<JsonReader, JsonWriter<Json>>(*here_, path_)
                          : migrated_from_version_1(type, *here_);
    if (migrated) {
      here_ = &migrated_.emplace_front(std::move(*migrated));
    }
  }

  template <std::integral T>
  static bool fits(std::int64_t x) noexcept {
    return std::cmp_greater_equal(x, +std::numeric_limits<T>::min()) &&
           std::cmp_less_equal(x, +std::numeric_limits<T>::max());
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

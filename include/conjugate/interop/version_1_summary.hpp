/// \file
/// The migration of a saved `Summary` from version 1 of the JSON format, whose sums had twice the
/// usual digits and no estimate of their errors.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <conjugate/core/compensated.hpp>
#include <conjugate/core/expansion.hpp>
#include <conjugate/core/total.hpp>
#include <conjugate/interop/archive.hpp>
#include <conjugate/kernels/centred_sums.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
struct SavedSingle {
  Real value;
  Real weight;

  [[nodiscard]] Fields<Field<"value", Real>, Field<"weight", Real>> fields() const {
    return {value, weight};
  }
};

/// It knows the library's kernels by their fields, as they have no type, and may be parts of a
/// user's own. `Reader` reads the old summary, and so names the place of any error.
template <class Json, class Reader, class Writer>
class SummaryFromVersion1 {
 public:
  explicit SummaryFromVersion1(Reader& reader) noexcept : reader_{&reader} {}

  /// The reader must be at `old`.
  [[nodiscard]] Json migrated(const Json& old, int depth = 0) const {
    constexpr int deepest = 32;
    if (!old.is_structured() || depth > deepest || (depth > 0 && old.contains("type"))) {
      return old;
    }
    Json result = old.is_array() ? Json::array() : Json::object();
    if (old.is_array()) {
      reader_->get_list(
          [&]() -> void { result.push_back(migrated(old[result.size()], depth + 1)); });
      return result;
    }
    for (auto entry = old.begin(); entry != old.end(); ++entry) {
      result[entry.key()] = reader_->get_field(
          entry.key(), [&]() -> Json { return migrated(entry.value(), depth + 1); });
    }
    if (old.contains("slack") && old["slack"].is_string()) {  // as only a long double is saved
      migrate_sums<long double>(old, result);
    } else {
      migrate_sums<double>(old, result);
    }
    if (old.contains("cushion") && old["cushion"].is_array()) {
      const std::size_t size = old["cushion"].size();
      result["removal_error"] = {{"estimate", Json(size, 0)},
                                 {"least", Json(size, std::numeric_limits<double>::max())}};
    }
    return result;
  }

 private:
  template <class T>
  [[nodiscard]] T read(const char* field) const {
    return reader_->get_field(field, [&]() -> T { return load<T>(*reader_); });
  }

  template <class T>
  static Json written(const T& value) {
    Json json;
    Writer writer{json};
    save(writer, value);
    return json;
  }

  template <std::floating_point Real>
  [[nodiscard]] Expansion<Real> read_sum(const char* field) const {
    const auto sum = read<Compensated<Real>>(field);
    if (!is_finite(sum.high)) {
      reader_->get_field(field, [&]() -> void { reader_->fail("it must be finite"); });
    }
    return {sum.high, sum.low};
  }

  /// A total had slack if it had seen a fractional weight, or a batch that was summed in `double`.
  template <std::floating_point Real>
  [[nodiscard]] Total<Real> read_total() const {
    const auto slack = read<Real>("slack");
    return {0, read_sum<Real>("rest"), slack, slack > 0 ? 2 : 0};
  }

  /// What such a sum was off by.
  template <std::floating_point Real>
  static Real error_of(Real sum, Real slack) noexcept {
    return epsilon<Real> * std::clamp(slack / rounding_allowance<Real>, Real{0}, magnitude(sum));
  }

  template <std::floating_point Real>
  void migrate_sums(const Json& old, Json& result) const {
    if (old.contains("rest") && old.contains("slack")) {
      const Total<Real> total = read_total<Real>();
      result["rest"] = written(total.rest);
      result["scalings"] = total.scalings;
    } else if (old.contains("first_two")) {
      migrate_centred_sums<Real>(result);
    } else if (old.size() == 2 && old.contains("totals") && old.contains("count") &&
               old["count"].contains("slack")) {
      result["totals"] = Json::array();
      for (const auto total : read<std::vector<Compensated<double>>>("totals")) {
        result["totals"].push_back(written(Expansion<double>{total.high, total.low}));
      }
    } else if (old.size() == 2 && old.contains("count") && old.contains("exposure") &&
               old["exposure"].contains("slack")) {
      old["exposure"]["slack"].is_string() ? mark_exposure<long double>(result)
                                           : mark_exposure<double>(result);
    }
  }

  template <std::floating_point Real>
  void mark_exposure(Json& kernel) const {
    const Total<Real> exposure =
        reader_->get_field("exposure", [&]() -> Total<Real> { return read_total<Real>(); });
    kernel["exposure"]["rest"]["error_bound"] =
        written(error_of(exposure.rest.high, exposure.slack));
  }

  /// The sums were about an origin o: Σwx = D + Wo, and Σwx² = S + (Σwx + D) o.
  template <std::floating_point Real>
  void migrate_centred_sums(Json& kernel) const {
    const Total<Real> weight = reader_->get_field("weight", [&]() -> Total<Real> {
      Total<Real> total = read_total<Real>();
      total.whole = std::max<std::int64_t>(read<std::int64_t>("whole"), 0);
      return total;
    });
    const auto origin = read<Real>("origin");
    const auto slack = read<Real>("slack");
    const Expansion<Real> deviations = read_sum<Real>("deviations");
    const Expansion<Real> squares =
        read_sum<Real>("squares") + Expansion<Real>{read<Real>("residual")};
    Expansion<Real> sum = weight.expanded() * origin + deviations;
    Expansion<Real> raw_squares = (sum + deviations) * origin + squares;
    raw_squares.error_bound += epsilon<Real> * magnitude(squares.middle);
    // Up to two single values were kept as they came, and their sums were made afresh.
    if (const auto singles = read<std::size_t>("singles"); singles == 1 || singles == 2) {
      sum = raw_squares = {};
      const auto first_two = read<std::array<SavedSingle<Real>, 2>>("first_two");
      for (const auto& [value, times] : std::span{first_two}.first(singles)) {
        sum = sum + Expansion<Real>{value} * times;
        raw_squares = raw_squares + Expansion<Real>{value} * times * value;
      }
    }
    if (!is_finite(raw_squares.value() + raw_squares.error_bound + slack)) {
      reader_->fail("the sum of the squares must be finite");
    }
    // How many values there were is known only if each had a weight of 1.
    const bool counted = weight.is_whole() || weight.value() == 0;
    for (const char* gone :
         {"origin", "deviations", "squares", "residual", "singles", "first_two"}) {
      kernel.erase(gone);
    }
    kernel["sum"] = written(sum);
    kernel["sum_of_squares"] = written(raw_squares);
    kernel["values"] = counted ? std::min(weight.whole, INT64_MAX / 4) : INT64_MAX / 4;
    kernel["aggregate_error"] = written(error_of(squares.high, slack));
    kernel["weight_error"] = written(MomentError<Real>{});
  }

  Reader* reader_;
};

}  // namespace conjugate::detail

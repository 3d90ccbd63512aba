/// \file
/// The migration of a saved `Summary` from version 1 of the JSON format, whose sums had twice the
/// usual digits and no estimate of their errors.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <conjugate/core/detail/exact_sum.hpp>
#include <conjugate/core/detail/triple_double.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/interop/detail/archive.hpp>
#include <conjugate/kernels/detail/normal_statistic.hpp>

namespace conjugate::detail {

/// Migrates one object within a summary, in place. It knows the library's kernels by their fields,
/// as they have no type, and may be parts of a user's own.
template <class Json, class Reader, class Writer>
class PartFromVersion1 {
 public:
  /// `path` is the place that an error names.
  PartFromVersion1(Json& part, const std::string& path) : part_{&part}, reader_{part, path} {}

  void migrate() {
    Json& part = *part_;
    const Json& total = holds_total("exposure") ? part["exposure"] : part;
    if (total.contains("slack") && total["slack"].is_string()) {  // as only a long double is saved
      migrate_sums<long double>();
    } else {
      migrate_sums<double>();
    }
    if (part.size() == 2 && holds_total("count") && part.contains("totals")) {
      Json totals = Json::array();
      for (const auto sum : read<std::vector<DoubleDouble<double>>>("totals")) {
        totals.push_back(written(TripleDouble<double>{sum.high, sum.low}));
      }
      part["totals"] = std::move(totals);
    }
    if (part.contains("cushion") && part["cushion"].is_array()) {
      const std::size_t size = part["cushion"].size();
      part["removal_error"] = {{"estimate", Json(size, 0)},
                               {"least", Json(size, std::numeric_limits<double>::max())}};
    }
  }

 private:
  static bool is_total(const Json& json) {
    return json.contains("rest") && json.contains("slack") && !json.contains("scalings");
  }

  [[nodiscard]] bool holds_total(const char* field) const {
    return part_->contains(field) && is_total((*part_)[field]);
  }

  template <class T>
  [[nodiscard]] T read(const char* field) {
    return reader_.get_field(field, [&]() -> T { return load<T>(reader_); });
  }

  template <class T>
  static Json written(const T& value) {
    Json json;
    Writer writer{json};
    save(writer, value);
    return json;
  }

  template <std::floating_point Real>
  [[nodiscard]] TripleDouble<Real> read_sum(const char* field) {
    const auto sum = read<DoubleDouble<Real>>(field);
    if (!is_finite(sum.high)) {
      reader_.get_field(field, [&]() -> void { reader_.fail("it must be finite"); });
    }
    return {sum.high, sum.low};
  }

  /// A total had slack if it had seen a fractional weight, or a batch that was summed in `double`.
  /// Its whole part is left out.
  template <std::floating_point Real>
  [[nodiscard]] ExactSum<Real> read_total() {
    const auto slack = read<Real>("slack");
    return {0, read_sum<Real>("rest"), slack, slack > 0 ? 2 : 0};
  }

  template <std::floating_point Real>
  static void write_total(Json& json, const ExactSum<Real>& total) {
    json["rest"] = written(total.rest);
    json["scalings"] = total.scalings;
  }

  /// What a sum with this slack may be off by.
  template <std::floating_point Real>
  static Real error_of(Real sum, Real slack) noexcept {
    return epsilon<Real> * std::clamp(slack / rounding_allowance<Real>, Real{0}, magnitude(sum));
  }

  template <std::floating_point Real>
  void migrate_sums() {
    if (is_total(*part_)) {
      write_total(*part_, read_total<Real>());
    } else if (part_->contains("first_two")) {
      migrate_centred_sums<Real>();
    } else if (holds_total("exposure")) {
      auto exposure =
          reader_.get_field("exposure", [&]() -> ExactSum<Real> { return read_total<Real>(); });
      exposure.rest.error_bound = error_of(exposure.rest.high, exposure.slack);
      write_total((*part_)["exposure"], exposure);
    }
  }

  /// Up to two single values were kept as they came, and their sums were made afresh.
  template <std::floating_point Real>
  [[nodiscard]] PowerSums<Real> read_singles(std::size_t singles) {
    PowerSums<Real> sums{0, {}, {}};
    const auto add = [&]() -> void {
      const auto value = read<Real>("value");
      const auto weight = read<Real>("weight");
      if (std::cmp_less(sums.count++, singles)) {
        sums.sum = sums.sum + TripleDouble<Real>{value} * weight;
        sums.squares = sums.squares + TripleDouble<Real>{value} * weight * value;
      }
    };
    reader_.get_field("first_two", [&]() -> void { reader_.get_list(add); });
    return sums;
  }

  /// The sums were about an origin o: Σwx = D + Wo, and Σwx² = S + (Σwx + D) o.
  template <std::floating_point Real>
  void migrate_centred_sums() {
    const ExactSum<Real> weight = reader_.get_field("weight", [&]() -> ExactSum<Real> {
      ExactSum<Real> total = read_total<Real>();
      total.whole = std::max<std::int64_t>(read<std::int64_t>("whole"), 0);
      return total;
    });
    const auto origin = read<Real>("origin");
    const auto slack = read<Real>("slack");
    const TripleDouble<Real> deviations = read_sum<Real>("deviations");
    const TripleDouble<Real> centred =
        read_sum<Real>("squares") + TripleDouble<Real>{read<Real>("residual")};
    PowerSums<Real> sums{0, weight.expanded() * origin + deviations, {}};
    sums.squares = (sums.sum + deviations) * origin + centred;
    sums.squares.error_bound += epsilon<Real> * magnitude(centred.middle);
    if (const auto singles = read<std::size_t>("singles"); singles == 1 || singles == 2) {
      sums = read_singles<Real>(singles);
    }
    if (!is_finite(sums.squares.value() + sums.squares.error_bound + slack)) {
      reader_.fail("the sum of the squares must be finite");
    }
    Json& kernel = *part_;
    for (const char* gone :
         {"origin", "deviations", "squares", "residual", "singles", "first_two"}) {
      kernel.erase(gone);
    }
    // How many values there were is known only if each had a weight of 1.
    const bool counted = weight.is_whole() || weight.value() == 0;
    kernel["sum"] = written(sums.sum);
    kernel["sum_of_squares"] = written(sums.squares);
    kernel["values"] = counted ? std::min(weight.whole, INT64_MAX / 4) : INT64_MAX / 4;
    kernel["aggregate_error"] = written(error_of(centred.high, slack));
    kernel["weight_error"] = written(MomentError<Real>{});
  }

  Json* part_;
  Reader reader_;
};

/// Parts that have a type of their own are left for the reader to reach.
template <class Reader, class Writer, class Json>
Json summary_from_version_1(Json summary, const std::string& path) {
  std::vector<std::pair<Json*, std::string>> parts{{&summary, path}};
  while (!parts.empty()) {
    const auto [part, place] = std::move(parts.back());
    parts.pop_back();
    if (part->is_object()) {
      PartFromVersion1<Json, Reader, Writer>{*part, place}.migrate();
    }
    for (const auto& entry : part->items()) {
      if (entry.value().is_structured() && !entry.value().contains("type")) {
        parts.emplace_back(&entry.value(), place + "/" + entry.key());
      }
    }
  }
  return summary;
}

}  // namespace conjugate::detail

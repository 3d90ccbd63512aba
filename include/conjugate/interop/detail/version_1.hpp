/// \file
/// The migration of saved state from version 1 of the JSON format.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/detail/exact_sum.hpp>
#include <conjugate/distributions/detail/mixture/left_out_tails.hpp>
#include <conjugate/interop/detail/archive.hpp>

namespace conjugate::detail {

/// A member of an object, or null.
template <class Json>
Json member_or_null(const Json& object, const char* name) {
  return object.contains(name) ? object[name] : Json{};
}

/// Migrates a filter, or one object within a summary, in place. It knows the library's kernels by
/// their fields, as they have no type, and may be parts of a user's own.
template <class Json, class Reader, class Writer, std::floating_point Real>
class PartFromVersion1 {
 public:
  /// `path` is the place that an error names.
  PartFromVersion1(Json& part, const std::string& path) : part_{&part}, reader_{part, path} {}

  void migrate() {
    Json& part = *part_;
    if (part.contains("rest") && part.contains("slack")) {
      part = written(read_total());
    } else if (part.contains("first_two")) {
      migrate_normal();
    } else if (part.contains("wholes") && part.contains("fractions")) {
      migrate_counts();
    } else if (part.contains("cushion") && part.contains("factor")) {
      migrate_regression();
    } else if (holds_total("exposure")) {
      // A batch was summed in `double`, and left slack.
      TripleDouble<Real> sum = read_total("exposure");
      sum.error_bound = error_of(
          sum.high, reader_.get_field("exposure", [&]() -> Real { return read<Real>("slack"); }));
      part["exposure"] = written(sum);
    } else if (holds_total("length") && part.contains("east") && part.contains("north")) {
      part = {
          {"concentration", part["length"]}, {"cosines", part["east"]}, {"sines", part["north"]}};
    } else if (part.size() == 2 && holds_total("count") && part.contains("totals")) {
      std::vector<TripleDouble<double>> totals;
      for (const auto sum : read<std::vector<DoubleDouble<double>>>("totals")) {
        totals.push_back({sum.high, sum.low});
      }
      part["totals"] = written(totals);
    }
  }

  /// A change-point filter had scaled weights and scores. Its changes were
  /// a list of links, which pointed to each other by their places.
  void migrate_filter() {
    const auto evidence = read<DoubleDouble<Real>>("log_evidence");
    const DoubleDouble<Real> best = (read<DoubleDouble<Real>>("best_log_joint") - evidence).value();
    auto logs = read<std::vector<Real>>("log_weights");
    for (Real& log : logs) {
      log -= std::log(read<Real>("total"));
    }
    std::vector<DoubleDouble<Real>> segmentation_logs;
    for (const Real score : read<std::vector<Real>>("log_scores")) {
      segmentation_logs.push_back(best + score);
    }
    std::vector<std::int64_t> starts;
    for (const Real start : read<std::vector<Real>>("starts")) {
      starts.push_back(is_count(start) ? static_cast<std::int64_t>(start) : -1);
    }
    std::vector<std::int64_t> times;
    Json changes = Json::array();
    const auto add_change = [&]() -> void {
      times.push_back(read<std::int64_t>("start"));
      if (const auto before = read<std::size_t>("before"); times.size() > 1) {
        changes.push_back(
            {{"at", times.back()}, {"previous", before < times.size() ? times[before] : -1}});
      }
    };
    reader_.get_field("tree", [&]() -> void {
      reader_.get_field("links", [&]() -> void { reader_.get_list(add_change); });
    });
    *part_ = {{"count", read<std::int64_t>("count")},
              {"log_evidence", written(evidence)},
              {"starts", starts},
              {"log_probabilities", written(logs)},
              {"changes", changes},
              {"segmentation_log_probabilities", written(segmentation_logs)},
              {"dropped_mass", written(read<Real>("dropped"))}};
  }

 private:
  [[nodiscard]] bool holds_total(const char* field) const {
    return part_->contains(field) && (*part_)[field].contains("slack");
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

  [[nodiscard]] TripleDouble<Real> read_sum(const char* field) {
    const auto sum = read<DoubleDouble<Real>>(field);
    if (!is_finite(sum.high)) {
      reader_.get_field(field, [&]() -> void { reader_.fail("it must be finite"); });
    }
    return {sum.high, sum.low};
  }

  /// A total was `whole` + `rest`. It might be below 0 by its `slack`.
  [[nodiscard]] TripleDouble<Real> read_total(std::int64_t whole) {
    const TripleDouble<Real> sum = ExactSum<Real>{whole, read_sum("rest")}.expanded();
    return sum.value() < 0 && -sum.value() <= read<Real>("slack") ? TripleDouble<Real>{} : sum;
  }

  [[nodiscard]] TripleDouble<Real> read_total() { return read_total(read<std::int64_t>("whole")); }

  [[nodiscard]] TripleDouble<Real> read_total(const char* field) {
    return reader_.get_field(field, [&]() -> TripleDouble<Real> { return read_total(); });
  }

  /// What a sum with this slack may be off by.
  static Real error_of(Real sum, Real slack) noexcept {
    return epsilon<Real> * std::clamp(slack / rounding_allowance<Real>, Real{0}, magnitude(sum));
  }

  /// The totals of the categories were kept in two lists.
  void migrate_counts() {
    const auto wholes = read<std::vector<std::int64_t>>("wholes");
    std::vector<TripleDouble<Real>> counts;
    reader_.get_field("fractions", [&]() -> void {
      reader_.get_list([&]() -> void {
        counts.push_back(read_total(counts.size() < wholes.size() ? wholes[counts.size()] : 0));
      });
    });
    while (counts.size() < wholes.size()) {
      counts.push_back(ExactSum<Real>{wholes[counts.size()]}.expanded());
    }
    *part_ = {{"counts", written(counts)}};
  }

  /// A long table was reduced in `double`, which its `error` shows.
  void migrate_regression() {
    auto bounds = reader_.get_field(
        "factor", [&]() -> std::vector<Real> { return read<std::vector<Real>>("pivots"); });
    const Real error = read<Real>("error") >= 256 * epsilon<Real> ? 4 * epsilon<Real> : 0;
    const auto squares = read<std::vector<Real>>("squares");
    for (std::size_t j = 0; j < std::min(bounds.size(), squares.size()); ++j) {
      bounds[j] = error * bounds[j] + epsilon<Real> * epsilon<Real> * squares[j];
    }
    Json& kernel = *part_;
    kernel["ridge"] = kernel["cushion"];
    kernel["error_bound"] = written(bounds);
    for (const char* gone : {"cushion", "squares", "error"}) {
      kernel.erase(gone);
    }
  }

  /// The sums were about an origin o: Σwx = D + Wo, and Σwx² = S + (Σwx + D) o. Up to two single
  /// values were kept as they came.
  void migrate_normal() {
    const TripleDouble<Real> weight = read_total("weight");
    const auto origin = read<Real>("origin");
    const TripleDouble<Real> deviations = read_sum("deviations");
    const TripleDouble<Real> centred =
        read_sum("squares") + TripleDouble<Real>{read<Real>("residual")};
    TripleDouble<Real> sum = weight * origin + deviations;
    TripleDouble<Real> squares = (sum + deviations) * origin + centred;
    squares.error_bound +=
        epsilon<Real> * (magnitude(centred.middle) + 16 * epsilon<Real> * magnitude(centred.high));
    if (auto singles = read<int>("singles"); singles == 1 || singles == 2) {
      sum = squares = {};
      const auto add = [&]() -> void {
        const TripleDouble<Real> term =
            TripleDouble<Real>{read<Real>("value")} * (singles-- > 0 ? read<Real>("weight") : 0);
        sum = sum + term;
        squares = squares + term * read<Real>("value");
      };
      reader_.get_field("first_two", [&]() -> void { reader_.get_list(add); });
    }
    const Real error = error_of(centred.high, read<Real>("slack"));
    if (!is_finite(squares.value() + squares.error_bound + error)) {
      reader_.fail("the sum of the squares must be finite");
    }
    *part_ = {{"weight", written(weight)},
              {"sum", written(sum)},
              {"sum_of_squares", written(squares)},
              {"centred_error_bound", written(error)}};
  }

  Json* part_;
  Reader reader_;
};

/// Parts that have a type of their own are left for the reader to reach.
template <class Reader, class Writer, class Json>
Json summary_from_version_1(Json summary, const std::string& path) {
  // The count had slack if a weight was a fraction. Only a long double is saved as text. Other sums
  // were rounded as one weighting would, but for the counts of categories.
  const Json slack = member_or_null(member_or_null(summary, "count"), "slack");
  const Json kernel = member_or_null(summary, "kernel");
  const int least = kernel.contains("wholes") || kernel.contains("rows") ? 0 : 1;
  summary["weightings"] = slack == 0 || slack == "0" ? least : 2;

  std::vector<std::pair<Json*, std::string>> parts{{&summary, path}};
  while (!parts.empty()) {
    const auto [part, place] = std::move(parts.back());
    parts.pop_back();
    if (slack.is_string()) {
      PartFromVersion1<Json, Reader, Writer, long double>{*part, place}.migrate();
    } else {
      PartFromVersion1<Json, Reader, Writer, double>{*part, place}.migrate();
    }
    for (const auto& entry : part->items()) {
      if (entry.value().is_structured() && !entry.value().contains("type")) {
        parts.emplace_back(&entry.value(), place + "/" + entry.key());
      }
    }
  }
  return summary;
}

/// The saved models of an array that has none.
template <class Json>
Json no_models() {
  const Json none = {{"high", Json::array()}, {"low", Json::array()}};
  return {{"size", 0},
          {"weightings", 0},
          {"count", none},
          {"log_constant", none},
          {"sums", Json::array()},
          {"keys", Json::array()},
          {"summaries", Json::array()}};
}

template <class Json>
void append_model(Json& models, Json summary) {
  models["keys"].push_back(models["keys"].size());
  models["summaries"].push_back(std::move(summary));
  models["size"] = models["keys"].size();
}

/// Each arm had a ledger of each server's {rewards, time}. These become that server's session 0. At
/// time 0 a server had observed nothing, unless it had no name. Decays are counted from here.
template <class Reader, class Json>
Json bandit_from_version_1(Json bandit, const std::string& path) {
  const Json empty = Json::array();
  Json sessions = empty;
  Json rewards = {{"arms", empty},
                  {"sessions", empty},
                  {"changes", empty},
                  {"withdrawals", empty},
                  {"dates", no_models<Json>()["count"]},
                  {"models", no_models<Json>()}};
  Reader reader{bandit, path};
  const auto read = [&]<class T>(const char* field, const T& /*like*/) -> T {
    return reader.get_field(field, [&]() -> T { return load<T>(reader); });
  };
  std::size_t arm = 0;
  const auto add = [&](const std::string& server, const char* field) -> void {
    reader.get_field(field, [&]() -> void {
      const std::int64_t time = server.empty() ? 1 : read("time", std::int64_t{0});
      if (time == 0) {
        return;
      }
      const auto is_own = [&](const Json& record) -> bool { return record["server"] == server; };
      const auto place = static_cast<std::size_t>(
          std::find_if(sessions.begin(), sessions.end(), is_own) - sessions.begin());
      if (place == sessions.size()) {
        sessions.push_back({{"server", server},
                            {"sessions", Json(1, Json{{"id", 0}, {"changes", time}})},
                            {"earlier", {{"id", -1}, {"changes", 0}}},
                            {"log2_missed", nullptr},
                            {"is_date_fixed", false}});
      }
      Json& changes = sessions[place]["sessions"][0]["changes"];
      changes = std::max(changes.template get<std::int64_t>(), time);
      rewards["arms"].push_back(arm);
      rewards["sessions"].push_back(place);
      rewards["changes"].push_back(time);
      append_model(rewards["models"], reader.get_field("rewards", [&]() -> Json {
        return reader.template get<Json>();
      }));
    });
  };
  const std::string server = read("server", std::string{});
  reader.get_field("ledgers", [&]() -> void {
    reader.get_list([&]() -> void {
      add(server, "own");
      reader.get_field("heard", [&]() -> void {
        reader.get_list([&]() -> void { add(read("server", std::string{}), "part"); });
      });
      ++arm;
    });
  });
  if (arm != member_or_null(bandit, "arms").size()) {
    reader.fail("\"ledgers\" must be as many as the arms");
  }
  Json removals = empty;
  reader.get_field("retired", [&]() -> void {
    reader.get_list([&]() -> void {
      removals.push_back({{"arm", reader.template get<Json>()}, {"count", 1}});
    });
  });
  bandit.erase("ledgers");
  bandit.erase("retired");
  bandit["removals"] = std::move(removals);
  bandit["sessions"] = std::move(sessions);
  bandit["rewards"] = std::move(rewards);
  bandit["clock"] = {
      {"decays",
       {{"count", 0}, {"log2_product", {0.0, 0.0}}, {"log2_pending", 0.0}, {"undated", nullptr}}},
      {"half_life", nullptr},
      {"time", nullptr}};
  return bandit;
}

/// The runs of a Beta, Gamma, Normal or normal–inverse-gamma prior were kept as their posteriors'
/// hyperparameters, with a location as its distance below a centre. The sums are what those have
/// gained on the prior's, and the count is the run's length.
template <class Reader, class Json>
std::vector<std::vector<DoubleDouble<double>>> run_sums_from_version_1(const Json& detector,
                                                                       const std::string& path) {
  using Sum = DoubleDouble<double>;
  Reader reader{detector, path};
  const auto read = [&]<class T>(const char* part, const char* field, const T& /*like*/) -> T {
    return reader.get_field(part, [&]() -> T {
      return reader.get_field(field, [&]() -> T { return load<T>(reader); });
    });
  };
  const auto prior = [&](const char* field) -> double { return read("prior", field, 0.0); };
  const auto columns = read("runs", "columns", std::vector<std::vector<double>>{});
  const auto starts = read("filter", "starts", std::vector<double>{});
  const Json family = member_or_null(member_or_null(detector, "prior"), "type");
  if (columns.size() != (family == "NormalInverseGamma" ? 5 : 2) ||
      std::ranges::any_of(columns, [&](const std::vector<double>& own) -> bool {
        return own.size() != starts.size();
      })) {
    reader.fail(
        "the runs must have a column for each hyperparameter, with an entry for each start");
  }
  const auto gain = [](double after, double before) -> Sum {
    return Sum::sum(std::max(after, before), -before);
  };
  std::vector<std::vector<Sum>> runs;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const double length = read("filter", "count", 0.0) - starts[i];
    const auto shift = [&](const char* location) -> Sum {
      return Sum::sum(read("runs", "centre", 0.0), -prior(location)) - columns[0][i];
    };
    if (family == "Beta" || family == "Gamma") {
      runs.push_back({length, gain(columns[0][i], prior(family == "Beta" ? "alpha" : "shape")),
                      gain(columns[1][i], prior(family == "Beta" ? "beta" : "rate"))});
    } else if (family == "Normal") {
      const double precision = 1 / prior("variance");
      const Sum weight = std::max(1 / columns[1][i] - precision, 1e-20 * precision);
      const Sum sum = (shift("mean") / columns[1][i]);
      runs.push_back({length, weight, sum, sum / weight * sum});
    } else {
      const double scale =
          reader.get_field("prior", [&]() -> double { return read("variance", "scale", 0.0); });
      const double count = std::round(columns[1][i] - prior("kappa"));
      const Sum sum = shift("location") * Sum::sum(prior("kappa"), count);
      const Sum squares = gain(columns[3][i], scale) * 2 + sum * shift("location");
      const Sum least = count > 0 ? sum / count * sum : 0;
      runs.push_back(
          {count, count, count > 0 ? sum : 0, (squares - least).high > 0 ? squares : least});
    }
  }
  return runs;
}

template <class Reader, class Json>
Json runs_from_version_1(const Json& detector, const std::string& path) {
  const Json models = member_or_null(member_or_null(detector, "runs"), "models");
  Json saved = no_models<Json>();
  if (models.is_array()) {
    for (const Json& model : models) {
      append_model(saved, member_or_null(model, "summary"));
    }
    return {{"models", saved}};
  }
  const auto runs = run_sums_from_version_1<Reader>(detector, path);
  saved["size"] = runs.size();
  for (const auto& run : runs) {
    for (std::size_t j = 0; j < run.size(); ++j) {
      Json& column = j == 0 ? saved["count"] : saved["sums"][j - 1];
      column["high"].push_back(run[j].high);
      column["low"].push_back(run[j].low);
    }
  }
  return {{"models", saved}};
}

template <class Reader, class Writer, class Json>
Json change_points_from_version_1(Json detector, const std::string& path) {
  detector["runs"] = runs_from_version_1<Reader>(detector, path);
  Json& filter = detector["filter"];
  const std::string place = path + "/filter";
  if (member_or_null(filter, "total").is_string()) {
    PartFromVersion1<Json, Reader, Writer, long double>{filter, place}.migrate_filter();
  } else {
    PartFromVersion1<Json, Reader, Writer, double>{filter, place}.migrate_filter();
  }
  return detector;
}

/// An object of version 1 with the fields of today's version, or nothing if they are the same.
/// Objects within it that have a type are migrated when the reader reaches them. Whatever is
/// missing or malformed is left for the reader to report.
template <class Reader, class Writer, class Json>
std::optional<Json> migrated_from_version_1(std::string_view type, const Json& saved,
                                            const std::string& path) {
  if (type == "Summary") {
    return std::make_optional(summary_from_version_1<Reader, Writer>(saved, path));
  }
  if (type == "Bandit") {
    return std::make_optional(bandit_from_version_1<Reader>(saved, path));
  }
  if (type == "ChangePoints") {
    return std::make_optional(change_points_from_version_1<Reader, Writer>(saved, path));
  }
  if (type == "Mixture") {
    Json mixture = saved;
    Writer writer{mixture["left_out_tails"]};
    save(writer, LeftOutTails{});
    return std::make_optional(std::move(mixture));
  }
  if (type == "Model" && saved.contains("tracker")) {  // its predictive cache, which is now rebuilt
    Json model = saved;
    model.erase("tracker");
    return std::make_optional(std::move(model));
  }
  return std::nullopt;
}

}  // namespace conjugate::detail

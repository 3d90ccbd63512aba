/// \file
/// Observations of continuous variables, and values for some of them.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/distributions/detail/matrices.hpp>
#include <conjugate/distributions/detail/points.hpp>
#include <conjugate/network/dag.hpp>
#include <conjugate/network/detail/limits.hpp>

namespace conjugate::network {

/// Finite values of some variables, as in `{{"Height", 1.8}, {"Age", 40}}`.
template <std::floating_point Real = double>
class BasicValues {
  using Map = std::map<std::string, Real, std::less<>>;

 public:
  static constexpr std::string_view name = "Values";
  using value_type = std::pair<std::string_view, Real>;

  BasicValues() = default;

  BasicValues(std::initializer_list<value_type> values) { add_all(values); }

  /// From a map, or any range of (variable, value) pairs.
  template <std::ranges::input_range Range>
    requires(!std::same_as<std::remove_cvref_t<Range>, BasicValues> &&
             std::convertible_to<std::ranges::range_reference_t<Range>, value_type>)
  BasicValues(
      Range&& values) {  // NOLINT(bugprone-forwarding-reference-overload): it is constrained
    add_all(values);
  }

  /// It throws if the variable already has another value.
  void add(std::string_view variable, Real value) {
    if (!detail::is_finite(value)) {
      check_finite(value).in("the value").require("Values: " + detail::in_quotes(variable));
    }
    if (const Real held = values_.emplace(variable, value).first->second; held != value) {
      detail::refuse(name, detail::in_quotes(variable), " cannot be both ", detail::to_text(held),
                     " and ", detail::to_text(value));
    }
  }

  [[nodiscard]] Map::const_iterator begin() const noexcept { return values_.begin(); }
  [[nodiscard]] Map::const_iterator end() const noexcept { return values_.end(); }

  [[nodiscard]] Fields<ComputedField<"variables", std::vector<std::string>>,
                       ComputedField<"values", std::vector<Real>>>
  fields() const {
    return {detail::keys_of(values_), detail::mapped_values_of(values_)};
  }

  static BasicValues from_fields(const std::vector<std::string>& variables,
                                 const std::vector<Real>& values) {
    return detail::zipped<Map>(name, variables, values);
  }

 private:
  template <class Range>
  void add_all(Range& values) {
    for (const auto& [variable, value] : values) {
      add(variable, static_cast<Real>(value));
    }
  }

  Map values_;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using Values = BasicValues<>;

/// A column for each variable, and a row for each observation. Every value is finite. A member that
/// throws leaves the table as it was.
template <std::floating_point Real = double>
class BasicRealTable {
  using Matrix = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;

 public:
  static constexpr std::string_view name = "RealTable";

  template <detail::TextRange Range>
  explicit BasicRealTable(Range&& variables) : variables_{name, "column", variables} {
    detail::refuse_if(variables_.size() == 0, name, "there must be at least one column");
  }

  explicit BasicRealTable(std::initializer_list<detail::NameView> variables)
      : BasicRealTable(std::vector<std::string_view>(variables.begin(), variables.end())) {}

  /// From an Eigen matrix or expression, or a range of rows. They are copied.
  template <class Rows = std::initializer_list<std::initializer_list<Real>>,
            detail::TextRange Range = std::initializer_list<detail::NameView>>
    requires detail::MatrixLike<Rows> || NumberRange<const std::ranges::range_value_t<Rows>>
  BasicRealTable(Range&& variables, const Rows& rows) : BasicRealTable(variables) {
    if constexpr (detail::MatrixLike<Rows>) {
      detail::check_size("the number of columns", rows.cols(), std::ssize(variables_))
          .require(name);
      detail::require_table_size(name, static_cast<double>(rows.rows()), variables_.size());
      values_.resize(static_cast<std::size_t>(rows.size()));
      Eigen::Map<ByRows>{values_.data(), rows.rows(), rows.cols()} = rows.template cast<Real>();
      require_finite_from(values_, 0);
    } else {
      for (const auto& each : rows) {
        add_row(each);
      }
    }
  }

  /// One number for each column, in their order.
  template <std::ranges::input_range Range = std::initializer_list<Real>>
  void add_row(Range&& values) {
    detail::require_table_size(name, static_cast<double>(size() + 1), variables_.size());
    std::vector<Real> all;
    for (const auto value : values) {
      all.push_back(static_cast<Real>(value));
    }
    if (all.size() != variables_.size()) {
      detail::refuse<detail::ErrorKind::size>(name, "row ", size(), " has ", all.size(),
                                              " values, but there are ", variables_.size(),
                                              " columns");
    }
    require_finite_from(all, values_.size());
    values_.insert(values_.end(), all.begin(), all.end());
  }

  /// The number of rows.
  [[nodiscard]] std::int64_t size() const noexcept {
    return values_.empty() ? 0 : static_cast<std::int64_t>(values_.size() / variables_.size());
  }
  [[nodiscard]] std::vector<std::string> variables() const { return variables_.list(); }
  [[nodiscard]] Matrix matrix() const { return all(); }

  /// Some columns, in the order given.
  [[nodiscard]] Matrix matrix(const std::vector<std::string>& columns) const {
    Matrix part(size(), std::ssize(columns));
    for (std::size_t j = 0; j < columns.size(); ++j) {
      part.col(static_cast<std::ptrdiff_t>(j)) = all().col(index(columns[j]));
    }
    return part;
  }

  [[nodiscard]] Eigen::Matrix<Real, Eigen::Dynamic, 1> column(std::string_view variable) const {
    return all().col(index(variable));
  }

  template <std::integral Index>
  [[nodiscard]] std::vector<Real> row(Index number) const {
    const auto first =
        values_.begin() + detail::require_index(name, number, size()) * std::ssize(variables_);
    return {first, first + std::ssize(variables_)};
  }

  /// With each column at a mean of 0 and a sample variance of 1.
  [[nodiscard]] BasicRealTable standardized() const {
    Matrix scores = matrix();
    for (const std::string& variable : variables_.list()) {
      auto own = scores.col(index(variable));
      if (size() == 0 || own.minCoeff() == own.maxCoeff()) {
        detail::refuse(name, "the column ", detail::in_quotes(variable),
                       " does not vary, so it cannot be standardized");
      }
      own.array() -= own.mean();
      own /= own.cwiseAbs().maxCoeff();
      own *= std::sqrt(static_cast<Real>(size() - 1)) / own.norm();
    }
    return {variables_.list(), scores};
  }

  [[nodiscard]] Fields<Field<"variables", std::vector<std::string>>,
                       ComputedField<"rows", detail::Matrix<Real>>>
  fields() const {
    return {variables_.list(), detail::Matrix<Real>{all()}};
  }

  static BasicRealTable from_fields(const std::vector<std::string>& variables,
                                    const detail::Matrix<Real>& rows) {
    return rows.rows() == 0 ? BasicRealTable(variables) : BasicRealTable(variables, rows);
  }

 private:
  friend detail::Access;
  using ByRows = detail::SquareByRows<Real, Eigen::Dynamic>;

  [[nodiscard]] Eigen::Map<const ByRows> all() const {
    return {values_.data(), static_cast<Eigen::Index>(size()),
            static_cast<Eigen::Index>(variables_.size())};
  }

  [[nodiscard]] std::ptrdiff_t index(std::string_view variable) const {
    return static_cast<std::ptrdiff_t>(variables_.variable(name, variable));
  }

  /// `before` values come before these in the table.
  void require_finite_from(const std::vector<Real>& values, std::size_t before) const {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!detail::is_finite(values[i])) {
        detail::refuse(name, "the value of ", detail::in_quotes(variables_[i % variables_.size()]),
                       " in row ", (before + i) / variables_.size(),
                       " (from 0) is not finite; leave that row out, or discretize the column");
      }
    }
  }

  detail::Names<> variables_;
  std::vector<Real> values_;  // by rows
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using RealTable = BasicRealTable<>;

namespace detail {

/// A `RealTable`, const or not.
template <class T>
concept AnyRealTable = std::same_as<std::remove_cvref_t<T>, RealTable>;

}  // namespace detail
}  // namespace conjugate::network

/// \file
/// The sufficient statistic of normal vectors and regressions. Each row z holds inputs x and then
/// outputs y, and the statistic is the rows' count with the Cholesky factor U′DU of Σ z z′. A
/// vector with an unknown mean is a regression on the constant 1, and one with a known mean has no
/// inputs.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include <conjugate/core/detail/exact_sum.hpp>
#include <conjugate/core/detail/matrix_fields.hpp>
#include <conjugate/core/detail/weighted_sums.hpp>
#include <conjugate/core/likelihood.hpp>
#include <conjugate/core/vector_moments.hpp>
#include <conjugate/kernels/detail/factor_rounding.hpp>
#include <conjugate/kernels/detail/regression_rows.hpp>
#include <conjugate/kernels/detail/row_blocks.hpp>

namespace conjugate::detail {

struct AnyRegressionStatistic {};

template <std::floating_point Real, int Inputs, int Outputs, RowKind Kind>
class RegressionStatistic : public AnyRegressionStatistic {
  static constexpr int size_if_fixed = size_sum(Inputs, Outputs);
  using Column = Vector<Real, size_if_fixed>;
  using Rounding = FactorRounding<Real, size_if_fixed>;

 public:
  using Factor = UpdatableLdlt<Real, size_if_fixed>;

  static constexpr RowKind kind = Kind;

  /// The weight of the rows.
  [[nodiscard]] Real count() const noexcept { return count_.value(); }

  /// The numbers of columns, or −1 until the data or the likelihood has shown them.
  [[nodiscard]] std::int64_t inputs() const noexcept { return inputs_; }
  [[nodiscard]] std::int64_t outputs() const noexcept { return outputs_; }

  template <ManyRows Table>
  Status multiply(const Table& table, Purpose purpose = Purpose::removal,
                  simd::InstructionSet set = simd::best_instruction_set()) {
    return add_rows(table.slice(0, table.count()), purpose, set);
  }

  /// With a checked weight for each row.
  template <ManyRows Table, std::floating_point W>
  Status multiply(const Table& table, std::span<const W> weights,
                  simd::InstructionSet set = simd::best_instruction_set()) {
    return add_rows(table.slice(0, table.count()), Purpose::removal, set, weights);
  }

  /// The database has rounded the group's scatter, which limits what can be removed from it.
  template <std::floating_point Given>
  Status multiply(const GroupRows<Given>& rows) {
    Status status = check_columns(rows.inputs, rows.outputs);
    if (!status || rows.group->count() == 0) {
      return status;
    }
    RegressionStatistic part{rows.inputs, rows.outputs};
    part.count_ += rows.group->count();
    bool is_mean = true;
    const auto add_row = [&](typename Factor::Row& row, DoubleDouble<Real> weight) -> void {
      const Column squares = weight.high * row.high.cwiseAbs2();
      status = status ? part.check_limit(squares.sum(), 1) : status;
      if (status && weight.high > 0) {
        part.rounding_.note_row(row.high, weight.high);
        part.rounding_.removal.estimate +=
            (is_mean ? 0 : static_cast<Real>(rows.precision())) * squares;
        part.factor_.add(row, weight);
      }
      is_mean = false;
    };
    rows.for_each(typename Factor::Row{part.factor_.size()}, add_row);
    return status ? multiply(part) : status;
  }

  template <int OtherInputs, int OtherOutputs>
  Status multiply(const RegressionStatistic<Real, OtherInputs, OtherOutputs, Kind>& other) {
    if (other.count() == 0) {
      return {};
    }
    Status status = check_columns(other.inputs_, other.outputs_);
    status = status ? check_limit(other.rounding_.squares.maxCoeff(), 1) : status;
    if (status && (inputs_ < 0 || outputs_ < 0)) {
      RegressionStatistic sized{other.inputs_, other.outputs_};
      sized.add(other);
      *this = std::move(sized);
    } else if (status) {
      add(other);
    }
    return status;
  }

  template <ManyRows Table>
  Prepared<RowOrWhole<Factor, RegressionStatistic>> prepare(const Table& table) const {
    const auto rows = table.slice(0, table.count());
    Prepared<RowOrWhole<Factor, RegressionStatistic>> result{
        {typename Factor::Row{factor_.size()}}};
    if (rows.count() == 1 && rows.inputs.columns == inputs_ && rows.outputs.columns == outputs_) {
      result.status = read_checked(rows, rows.first, result.change.row);
    } else {
      result.change.whole = std::make_unique<RegressionStatistic>(*this);
      result.status = result.change.whole->multiply(table);
    }
    return result;
  }

  void commit(RowOrWhole<Factor, RegressionStatistic>& change) noexcept {
    if (change.whole) {
      *this = std::move(*change.whole);
    } else {
      add_checked(change.row);
    }
  }

  Status divide(const RegressionStatistic& other, Real weight_error = 0) {
    if (other.count() == 0) {
      return {};
    }
    RegressionStatistic left = *this;
    if (const Status status = check_columns(other.inputs_, other.outputs_);
        !status || !left.count_.subtract(other.count_, weight_error) || count() == 0) {
      return status ? impossible_removal : status;
    }
    if (!left.rounding_.remove(left.factor_, factor_, other.factor_, other.rounding_, left.count_,
                               Kind == RowKind::vectors && inputs_ > 0, weight_error)) {
      return impossible_removal;
    }
    *this = std::move(left);
    return {};
  }

  Status raise(Real power) {
    const Status status = check_limit(0, power);
    if (status) {
      count_ = count_.times(power);
      factor_.scale(power);
      rounding_.scale(power);
    }
    return status;
  }

  /// Becomes 1 if it is that but for rounding.
  bool clear_if_negligible() {
    if (!count_.is_negligible() || !rounding_.explains(factor_, count_)) {
      return false;
    }
    RegressionStatistic empty{inputs_, outputs_};
    empty.count_.tolerance = count_.tolerance;
    *this = std::move(empty);
    return true;
  }

  /// Whether removals have left nine digits.
  [[nodiscard]] bool is_precise() const {
    return rounding_.removal.is_small_beside(factor_, count());
  }

  friend bool operator==(const RegressionStatistic& a, const RegressionStatistic& b) noexcept {
    bool same = a.count_ == b.count_ &&
                (a.count() == 0 || (a.inputs_ == b.inputs_ && a.outputs_ == b.outputs_));
    for (std::int64_t j = 0; same && a.count() > 0 && j < a.factor_.size(); ++j) {
      same = a.factor_.pivot(j).high == b.factor_.pivot(j).high;
      for (std::int64_t k = j + 1; same && a.factor_.pivot(j).high > 0 && k < a.factor_.size();
           ++k) {
        same = a.factor_.entry(j, k).high == b.factor_.entry(j, k).high;
      }
    }
    return same;
  }

  /// Σ w z z′ = U′DU − diag(ridge), and the error bound is that of each pivot of D.
  [[nodiscard]] Fields<Field<"inputs", std::int64_t>, Field<"outputs", std::int64_t>,
                       Field<"count", ExactSum<Real>>, Field<"factor", Factor>,
                       HiddenField<"ridge", Column>, HiddenField<"error_bound", Column>>
  fields() const {
    return {inputs_, outputs_, count_, factor_, rounding_.ridge, rounding_.removal.estimate};
  }

  // The rest serves the library's own kernels.

  [[nodiscard]] const Factor& factor() const noexcept { return factor_; }
  [[nodiscard]] const Column& ridge() const noexcept { return rounding_.ridge; }
  [[nodiscard]] const Column& removal_error() const noexcept { return rounding_.removal.estimate; }

  [[nodiscard]] bool is_plainly_regular() const noexcept {
    return rounding_.is_plainly_regular(factor_);
  }
  [[nodiscard]] std::int64_t first_dependent(std::int64_t columns) const {
    return rounding_.first_dependent(factor_, columns);
  }

 protected:
  explicit RegressionStatistic(std::int64_t inputs = Inputs, std::int64_t outputs = Outputs)
      : inputs_{inputs},
        outputs_{outputs},
        factor_{inputs < 0 || outputs < 0 ? 0 : inputs + outputs},
        rounding_{factor_.size()} {}

 private:
  template <std::floating_point, int, int, RowKind>
  friend class RegressionStatistic;
  friend Restorer;

  static constexpr Status too_large{
      "the squares of a column would add up to more than the limit of 1e200"};

  void resume(std::int64_t inputs, std::int64_t outputs, const ExactSum<Real>& count, Factor factor,
              const Column& ridge, const Column& error_bound) {
    const auto fits = [](std::int64_t saved, std::int64_t known) -> bool {
      return saved == known || (known < 0 && saved > 0 && saved <= most_columns);
    };
    require_saved(fits(inputs, inputs_), "inputs", "fit the likelihood");
    require_saved(fits(outputs, outputs_), "outputs", "fit the likelihood");
    const std::int64_t size = inputs < 0 || outputs < 0 ? 0 : inputs + outputs;
    require_saved(factor.size() == size && ridge.size() == size && error_bound.size() == size &&
                      (size > 0 || count.value() == 0),
                  "factor", "have a column for each input and output, as must the other fields");
    require_saved((ridge.array() >= 0).all(), "ridge", "not be negative");
    require_saved((error_bound.array() >= 0).all(), "error_bound", "not be negative");
    // The first column of vectors is the constant 1.
    require_saved(Kind != RowKind::vectors || Inputs == 0 || size == 0 ||
                      magnitude(factor.pivot(0).high - count.value()) <=
                          Real{1e-8} * (1 + count.value()) + ridge[0],
                  "count", "be the first pivot");
    *this = RegressionStatistic{inputs, outputs};
    count_ = count;
    factor_ = std::move(factor);
    rounding_.ridge = saved_finite("ridge", ridge);
    rounding_.removal.estimate = saved_finite("error_bound", error_bound);
    // An exact statistic keeps its ridge only if it is singular.
    if (Factor bare = factor_; (error_bound.array() == 0).all() && bare.add_diagonal(ridge, -1)) {
      factor_ = std::move(bare);
      rounding_.ridge.setZero();
    }

    // The scales of rounding are judged afresh, from the data that is here.
    rounding_.squares = factor_.column_squares();
    require_saved(static_cast<bool>(check_limit(0, 1)), "factor", "have squares under 1e200");
    rounding_.error = (std::min(count.value(), Real{1e9}) + 256) * Rounding::row_error;
    if (count.value() > 0) {
      rounding_.removal.note_row((rounding_.squares / count.value()).cwiseMin(1).cwiseSqrt() /
                                 1024);
    }
  }

  Status check_columns(std::int64_t inputs, std::int64_t outputs) const noexcept {
    return detail::check_columns(inputs, outputs, inputs_, outputs_, Kind);
  }

  Status check_limit(Real more, Real power) const noexcept {
    const Real total =
        ((rounding_.squares.size() > 0 ? rounding_.squares.maxCoeff() : 0) + more) * power;
    return is_finite(total) && total <= Real{1e200} ? Status{} : too_large;
  }

  /// The only allocation comes before the first change.
  template <class Other>
  void add(const Other& other) {
    factor_.add(other.factor_, 1);
    count_ += other.count_;
    rounding_.merge(other.rounding_);
  }

  /// Here and below, the last argument is a span with a weight for each row, if there is one.
  template <Number X, Number Y, class... Span>
  Status add_rows(const RowSlice<X, Y>& rows, [[maybe_unused]] Purpose purpose,
                  [[maybe_unused]] simd::InstructionSet set, Span... weights) {
    if (rows.count() == 0) {
      return {};
    }
    if (const Status status = check_columns(rows.inputs.columns, rows.outputs.columns); !status) {
      return status;
    }
    if (rows.outputs.columns == 0 || (Inputs != 0 && rows.inputs.columns == 0) ||
        rows.columns() > most_columns) {
      return Status{
          rows.columns() > most_columns ? std::max(rows.inputs.columns, rows.outputs.columns) : 0,
          "it must be from 1 to the limit of {} in all, with one row for each observation",
          most_columns}
          .in("the number of columns")
          .of_size();
    }
    if (rows.count() == 1 && inputs_ >= 0 && outputs_ >= 0) {
      return add_row(rows, rows.first, weights...);
    }
    RegressionStatistic part{rows.inputs.columns, rows.outputs.columns};
    bool done = false;
    if constexpr (std::same_as<Real, double> && simd::Vectorizable<X> && simd::Vectorizable<Y> &&
                  (std::same_as<Span, std::span<const double>> && ...)) {
      done = set != simd::InstructionSet::scalar &&
             rows.count() >= std::max<std::int64_t>(simd::block_rows, rows.columns()) &&
             part.set_from_blocks(rows, purpose, set, weights...);
    }
    for (std::int64_t i = rows.first; !done && i < rows.last; ++i) {
      if (const Status status = part.add_row(rows, i, weights...); !status) {
        return status.for_observation(i);
      }
    }
    if (count() > 0) {
      return multiply(part);
    }
    *this = std::move(part);
    return {};
  }

  template <Number X, Number Y, class... Span>
  bool set_from_blocks(const RowSlice<X, Y>& rows, [[maybe_unused]] Purpose purpose,
                       simd::InstructionSet set, Span... weights) {
    ExactSum<Real> count{rows.count()};
    ((count = total_weight(weights, set)), ...);
    RowBlocks<size_if_fixed, X, Y> blocks{rows, set};
    RemovalError<Real, size_if_fixed> errors = rounding_.removal;
    std::optional<Factor> factor;
    if constexpr (Kind == RowKind::vectors && sizeof...(Span) == 0) {
      factor = purpose == Purpose::removal ? std::nullopt : blocks.by_scatter();
    }
    const Real error = factor ? Rounding::batch_error : 256 * ProductMatrix::relative_error;
    if (!factor) {
      factor = blocks.by_exact_products(errors, count.value(), weights...);
    }
    const Column squares = factor ? factor->column_squares() : rounding_.squares;
    if (!factor || !check_limit(squares.sum(), 1)) {
      return false;
    }
    rounding_.removal = std::move(errors);
    factor_ = std::move(*factor);
    rounding_.squares = squares;
    count_ += count;
    rounding_.error = error;
    return true;
  }

  template <Number X, Number Y>
  Status add_row(const RowSlice<X, Y>& rows, std::int64_t i) {
    typename Factor::Row row{factor_.size()};
    const Status status = read_checked(rows, i, row);
    if (status) {
      add_checked(row);
    }
    return status;
  }

  template <Number X, Number Y, std::floating_point W>
  Status add_row(const RowSlice<X, Y>& rows, std::int64_t i, std::span<const W> weights) {
    const auto weight = static_cast<Real>(weights[static_cast<std::size_t>(i)]);
    typename Factor::Row row{factor_.size()};
    Status status = read_checked(rows, i, row);
    status = status ? check_limit(weight * row.high.cwiseAbs2().maxCoeff(), 1) : status;
    status = status && !is_finite(count() + weight) ? summary_overflow : status;
    if (status && weight > 0) {
      count_ += ExactSum<Real>{1}.times(weight);
      rounding_.note_row(row.high, weight);
      factor_.add(row, weight);
    }
    return status;
  }

  template <Number X, Number Y>
  Status read_checked(const RowSlice<X, Y>& rows, std::int64_t i,
                      typename Factor::Row& row) const noexcept {
    const Status status = read_row(rows, i, row);
    return status ? check_limit(row.high.cwiseAbs2().maxCoeff(), 1) : status;
  }

  void add_checked(typename Factor::Row& row) noexcept {
    count_ += true;
    rounding_.note_row(row.high, 1);
    factor_.add(row, 1);
  }

  std::int64_t inputs_;
  std::int64_t outputs_;
  ExactSum<Real> count_;
  Factor factor_;
  Rounding rounding_;
};

}  // namespace conjugate::detail

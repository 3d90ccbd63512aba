/// \file
/// The sufficient statistic of normal vectors and regressions. Each row z holds inputs x and then
/// outputs y, and the statistic is the rows' count with the Cholesky factor U′DU of Σ z z′. A
/// vector with an unknown mean is a regression on the constant 1, and one with a known mean has no
/// inputs.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include <conjugate/core/detail/exact_sum.hpp>
#include <conjugate/core/detail/matrix_fields.hpp>
#include <conjugate/core/likelihood.hpp>
#include <conjugate/kernels/detail/removal_error.hpp>
#include <conjugate/kernels/detail/row_blocks.hpp>

namespace conjugate::detail {

/// How a long table is best summarised.
enum class RowKind : bool { regression, vectors };

/// Whether rows have the columns that are wanted. A number is −1 while it is not known.
constexpr Status check_columns(std::int64_t inputs, std::int64_t outputs,
                               std::int64_t wanted_inputs, std::int64_t wanted_outputs,
                               RowKind kind) noexcept {
  if (inputs >= 0 && wanted_inputs >= 0 && inputs != wanted_inputs) {
    return check_size("the number of predictors", inputs, wanted_inputs);
  }
  const char* const field =
      kind == RowKind::vectors ? "the size of a vector" : "the number of outputs";
  return outputs < 0 || wanted_outputs < 0 ? Status{} : check_size(field, outputs, wanted_outputs);
}

/// Reads the inputs and then the outputs of one row, which must be finite.
template <std::floating_point Real, int Size, Number X, Number Y>
Status read_row(const RowSlice<X, Y>& rows, std::int64_t i,
                DoubleDoubleVector<Real, Size>& row) noexcept {
  const std::int64_t inputs = rows.inputs.columns;
  for (std::int64_t k = 0; k < inputs; ++k) {
    row.high[k] = static_cast<Real>(rows.inputs(i, k));
    if (!is_finite(row.high[k])) [[unlikely]] {
      return check_finite(row.high[k]).in("predictor").at(k);
    }
  }
  for (std::int64_t k = 0; k < rows.outputs.columns; ++k) {
    const auto y = static_cast<Real>(rows.outputs(i, k));
    if (!is_finite(y)) [[unlikely]] {
      return rows.outputs.columns == 1 ? check_finite(y) : check_finite(y).in("coordinate").at(k);
    }
    row.set(inputs + k, rows.centre == nullptr
                            ? y
                            : DoubleDouble<Real>::sum(y, -static_cast<Real>(rows.centre[k])));
  }
  return {};
}

/// A prepared change: one row that has been read and checked, or else the whole new value.
template <class Factor, class Whole>
struct RowOrWhole {
  typename Factor::Row row;
  std::unique_ptr<Whole> whole{};
};

struct AnyRegressionStatistic {};

template <std::floating_point Real, int Inputs, int Outputs, RowKind Kind>
class RegressionStatistic : public AnyRegressionStatistic {
  static constexpr int size_if_fixed = size_sum(Inputs, Outputs);
  using Column = Vector<Real, size_if_fixed>;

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

  template <int OtherInputs, int OtherOutputs>
  Status multiply(const RegressionStatistic<Real, OtherInputs, OtherOutputs, Kind>& other) {
    if (other.count() == 0) {
      return {};
    }
    Status status = check_columns(other.inputs_, other.outputs_);
    status = status ? check_limit(other.squares_.maxCoeff(), 1) : status;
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

  /// Rows that span fewer directions than there are columns have a singular factor, which rounding
  /// can push below 0. Only then is jitter added to the diagonal: the least that lets the
  /// removal through. If that exceeds all that rounding could have lost, the rows were never here.
  Status divide(const RegressionStatistic& other, Real weight_error = 0) {
    if (other.count() == 0) {
      return {};
    }
    RegressionStatistic left = *this;
    if (const Status status = check_columns(other.inputs_, other.outputs_);
        !status || !left.count_.subtract(other.count_, weight_error) || count() == 0) {
      return status ? impossible_removal : status;
    }
    left.gather_errors(other);
    const Real most = static_cast<Real>(factor_.size()) * left.allowance();
    // Removing vectors can never make their count, the first pivot, negative.
    const bool has_count = Kind == RowKind::vectors && inputs_ > 0 && !left.count_.is_negligible();
    for (Real level = row_error; !left.factor_.add(other.factor_, -1); level *= 64) {
      if (level > most) {
        return impossible_removal;
      }
      left.factor_ = factor_;
      const Column wanted =
          level * left.squares_ + (level > row_error ? Real{16} : 0) * left.removal_error();
      Column more = (wanted.array() > jitter_.array()).select(wanted, 0);
      more[0] = has_count ? 0 : more[0];
      left.factor_.add_diagonal(more, 1);
      left.jitter_ = jitter_ + more;
    }
    const Column noise =
        Real{1e6} * (left.removal_error_.estimate + left.jitter_ + row_error * left.squares_);
    left.removal_error_.note_removal(left.factor_, left.count(), noise, other.factor_,
                                     weight_error);
    *this = std::move(left);
    return {};
  }

  Status raise(Real power) {
    const Status status = check_limit(0, power);
    if (status) {
      count_ = count_.times(power);
      factor_.scale(power);
      squares_ *= power;
      jitter_ *= power;
      removal_error_.estimate *= power;
    }
    return status;
  }

  /// Becomes 1 if it is that but for rounding.
  bool clear_if_negligible() {
    if (!count_.is_negligible() || !is_within_rounding()) {
      return false;
    }
    RegressionStatistic empty{inputs_, outputs_};
    empty.count_.tolerance = count_.tolerance;
    *this = std::move(empty);
    return true;
  }

  /// Whether removals have left nine digits.
  [[nodiscard]] bool is_precise() const { return removal_error_.is_small_beside(factor_, count()); }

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

  /// U′DU = Σ w z z′ + diag(jitter), and the error bound is that of each pivot of D.
  [[nodiscard]] Fields<Field<"inputs", std::int64_t>, Field<"outputs", std::int64_t>,
                       Field<"count", ExactSum<Real>>, Field<"factor", Factor>,
                       HiddenField<"jitter", Column>, HiddenField<"error_bound", Column>>
  fields() const {
    return {inputs_, outputs_, count_, factor_, jitter_, removal_error_.estimate};
  }

  // The rest serves the library's own kernels.

  [[nodiscard]] const Factor& factor() const noexcept { return factor_; }
  [[nodiscard]] const Column& jitter() const noexcept { return jitter_; }
  [[nodiscard]] const Column& removal_error() const noexcept { return removal_error_.estimate; }

  /// Whether every pivot is far above rounding error. Unlike `first_dependent`, it costs O(d).
  [[nodiscard]] bool is_plainly_regular() const noexcept {
    for (std::int64_t j = 0; j < factor_.size(); ++j) {
      if (!(factor_.pivot(j).high > epsilon<Real> * squares_[j] + Real{1e12} * jitter_[j] +
                                        Real{1e6} * removal_error()[j])) {
        return false;
      }
    }
    return true;
  }

  /// The first of the leading `columns` that those before it predict but for rounding, or else −1.
  [[nodiscard]] std::int64_t first_dependent(std::int64_t columns) const {
    const Column noise = squares_ * (batch_error * batch_error) + 2 * jitter_;
    for (std::int64_t j = 0; j < columns; ++j) {
      if (!(factor_.pivot(j).high > Real{1e6} * removal_error()[j] + noise[j] +
                                        factor_.coefficients(j, j).high.cwiseAbs2().dot(noise))) {
        return j;
      }
    }
    return -1;
  }

 protected:
  explicit RegressionStatistic(std::int64_t inputs = Inputs, std::int64_t outputs = Outputs)
      : inputs_{inputs},
        outputs_{outputs},
        factor_{inputs < 0 || outputs < 0 ? 0 : inputs + outputs},
        squares_{Column::Zero(factor_.size())},
        jitter_{squares_},
        removal_error_{factor_.size()} {}

 private:
  template <std::floating_point, int, int, RowKind>
  friend class RegressionStatistic;
  friend Restorer;

  /// What one row, and a batch in plain `double`, may put U′DU off by, relative to the squares of
  /// its columns.
  static constexpr Real row_error = 4 * epsilon<Real> * epsilon<Real>;
  static constexpr Real batch_error = 256 * epsilon<Real>;

  static constexpr Status too_large{
      "the squares of a column would add up to more than the limit of 1e200"};

  void resume(std::int64_t inputs, std::int64_t outputs, const ExactSum<Real>& count, Factor factor,
              const Column& jitter, const Column& error_bound) {
    const auto fits = [](std::int64_t saved, std::int64_t known) -> bool {
      return saved == known || (known < 0 && saved > 0 && saved <= most_columns);
    };
    require_saved(fits(inputs, inputs_), "inputs", "fit the likelihood");
    require_saved(fits(outputs, outputs_), "outputs", "fit the likelihood");
    const std::int64_t size = inputs < 0 || outputs < 0 ? 0 : inputs + outputs;
    require_saved(factor.size() == size && jitter.size() == size && error_bound.size() == size &&
                      (size > 0 || count.value() == 0),
                  "factor", "have a column for each input and output, as must the other fields");
    require_saved((jitter.array() >= 0).all(), "jitter", "not be negative");
    require_saved((error_bound.array() >= 0).all(), "error_bound", "not be negative");
    // The first column of vectors is the constant 1.
    require_saved(Kind != RowKind::vectors || Inputs == 0 || size == 0 ||
                      magnitude(factor.pivot(0).high - count.value()) <=
                          Real{1e-8} * (1 + count.value()) + jitter[0],
                  "count", "be the first pivot");
    *this = RegressionStatistic{inputs, outputs};
    count_ = count;
    factor_ = std::move(factor);
    jitter_ = saved_finite("jitter", jitter);
    removal_error_.estimate = saved_finite("error_bound", error_bound);

    // The scales of rounding are judged afresh, from the data that is here.
    squares_ = factor_.column_squares();
    require_saved(static_cast<bool>(check_limit(0, 1)), "factor", "have squares under 1e200");
    error_ = (std::min(count.value(), Real{1e9}) + 256) * row_error;
    if (count.value() > 0) {
      removal_error_.note_row((squares_ / count.value()).cwiseMin(1).cwiseSqrt() / 1024);
    }
  }

  Status check_columns(std::int64_t inputs, std::int64_t outputs) const noexcept {
    return detail::check_columns(inputs, outputs, inputs_, outputs_, Kind);
  }

  Status check_limit(Real more, Real power) const noexcept {
    const Real total = ((squares_.size() > 0 ? squares_.maxCoeff() : 0) + more) * power;
    return is_finite(total) && total <= Real{1e200} ? Status{} : too_large;
  }

  /// The only allocation comes before the first change.
  template <class Other>
  void add(const Other& other) {
    factor_.add(other.factor_, 1);
    count_ += other.count_;
    gather_errors(other);
    jitter_ += other.jitter_.head(jitter_.size());
  }

  template <class Other>
  void gather_errors(const Other& other) noexcept {
    squares_ += other.squares_.head(squares_.size());
    error_ = std::max(error_, other.error_) + row_error;
    removal_error_.merge(other.removal_error_);
  }

  /// By how much a removal may overshoot, relative to the squares.
  [[nodiscard]] Real allowance() const noexcept {
    return 1024 * (error_ + (count_.tolerance > 0 ? batch_error : 0));
  }

  [[nodiscard]] bool is_within_rounding() const {
    return (factor_.column_squares().array() <=
            (2 * jitter_ + 16 * removal_error() + allowance() * squares_).array())
        .all();
  }

  template <Number X, Number Y>
  Status add_rows(const RowSlice<X, Y>& rows, [[maybe_unused]] Purpose purpose,
                  [[maybe_unused]] simd::InstructionSet set) {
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
      return add_row(rows, rows.first);
    }
    RegressionStatistic part{rows.inputs.columns, rows.outputs.columns};
    bool done = false;
    if constexpr (std::same_as<Real, double> && simd::Vectorizable<X> && simd::Vectorizable<Y>) {
      done = set != simd::InstructionSet::scalar &&
             rows.count() >= std::max<std::int64_t>(simd::block_rows, rows.columns()) &&
             part.set_from_blocks(rows, purpose, set);
    }
    for (std::int64_t i = rows.first; !done && i < rows.last; ++i) {
      if (const Status status = part.add_row(rows, i); !status) {
        return status.for_observation(i);
      }
    }
    if (count() > 0) {
      return multiply(part);
    }
    *this = std::move(part);
    return {};
  }

  template <Number X, Number Y>
  bool set_from_blocks(const RowSlice<X, Y>& rows, Purpose purpose, simd::InstructionSet set) {
    RowBlocks<size_if_fixed, X, Y> blocks{rows, set};
    RemovalError<Real, size_if_fixed> errors = removal_error_;
    std::optional<Factor> factor;
    if constexpr (Kind == RowKind::vectors) {
      factor = purpose == Purpose::removal ? std::nullopt : blocks.by_scatter();
    }
    const Real error = factor ? batch_error : 256 * ProductMatrix::relative_error;
    if (!factor) {
      factor = blocks.by_exact_products(errors);
    }
    const Column squares = factor ? factor->column_squares() : squares_;
    if (!factor || !check_limit(squares.sum(), 1)) {
      return false;
    }
    removal_error_ = std::move(errors);
    factor_ = std::move(*factor);
    squares_ = squares;
    count_ += rows.count();
    error_ = error;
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

  template <Number X, Number Y>
  Status read_checked(const RowSlice<X, Y>& rows, std::int64_t i,
                      typename Factor::Row& row) const noexcept {
    const Status status = read_row(rows, i, row);
    return status ? check_limit(row.high.cwiseAbs2().maxCoeff(), 1) : status;
  }

  void add_checked(typename Factor::Row& row) noexcept {
    count_ += true;
    squares_ += row.high.cwiseAbs2();
    error_ += row_error;
    removal_error_.note_row(row.high);
    factor_.add(row, 1);
  }

  std::int64_t inputs_;
  std::int64_t outputs_;
  ExactSum<Real> count_;
  Factor factor_;
  Column squares_;  // of every row that has come or gone, by column: the scale of the rounding
  Column jitter_;   // what has been added to the diagonal
  Real error_ = 0;  // a bound on the rounding, relative to the squares
  RemovalError<Real, size_if_fixed> removal_error_;
};

}  // namespace conjugate::detail

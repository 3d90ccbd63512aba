/// \file
/// The base of the kernels of vectors and regressions. Each row holds inputs x and then outputs y,
/// and all that a normal model needs of the rows is their count and their triangular factor. A
/// vector with an unknown mean is a regression on the constant 1, and one with a known mean has no
/// inputs.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

#include <conjugate/core/likelihood.hpp>
#include <conjugate/core/total.hpp>
#include <conjugate/kernels/row_blocks.hpp>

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
                ExtendedVector<Real, Size>& row) noexcept {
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
                            : Compensated<Real>::sum(y, -static_cast<Real>(rows.centre[k])));
  }
  return {};
}

struct AnyRowSums {};

template <std::floating_point Real, int Inputs, int Outputs, RowKind Kind>
class RowSums : public AnyRowSums {
  static constexpr int size_if_fixed = size_sum(Inputs, Outputs);
  using Column = Vector<Real, size_if_fixed>;

 public:
  using Factor = RowFactor<Real, size_if_fixed>;

  static constexpr RowKind kind = Kind;
  static constexpr std::int64_t most_columns = 4096;

  /// The weight of the rows.
  [[nodiscard]] Real count() const noexcept { return count_.value(); }

  /// The numbers of columns, or −1 until the data or the likelihood has shown them.
  [[nodiscard]] std::int64_t inputs() const noexcept { return inputs_; }
  [[nodiscard]] std::int64_t outputs() const noexcept { return outputs_; }

  template <ManyRows Table>
  Status multiply(const Table& table, simd::InstructionSet set = simd::best_instruction_set()) {
    return add_rows(table.slice(0, table.count()), set);
  }

  template <int OtherInputs, int OtherOutputs>
  Status multiply(const RowSums<Real, OtherInputs, OtherOutputs, Kind>& other) {
    if (other.count() == 0) {
      return {};
    }
    Status status = check_columns(other.inputs_, other.outputs_);
    status = status ? check_limit(other.squares_.maxCoeff(), 1) : status;
    if (status) {
      take_size(other.inputs_, other.outputs_);
      count_ += other.count_;
      gather_errors(other);
      cushion_ += other.cushion_.head(cushion_.size());
      factor_.add(other.factor_, 1);
    }
    return status;
  }

  /// Rows that span fewer directions than there are columns have a singular factor, which rounding
  /// can push below 0. Only then is a cushion added to the diagonal: the least that lets the
  /// removal through. If that exceeds all that rounding could have lost, the rows were never here.
  Status divide(const RowSums& other) {
    if (other.count() == 0) {
      return {};
    }
    RowSums left = *this;
    if (const Status status = check_columns(other.inputs_, other.outputs_);
        !status || !left.count_.subtract(other.count_) || count() == 0) {
      return status ? impossible_removal : status;
    }
    left.gather_errors(other);
    const Real most = 1024 * static_cast<Real>(factor_.size()) * left.error_;
    for (Real level = row_error; !left.factor_.add(other.factor_, -1); level *= 64) {
      if (level > most) {
        return impossible_removal;
      }
      left.factor_ = factor_;
      const Column wanted = level * left.squares_;
      const Column more = (wanted.array() > cushion_.array()).select(wanted, 0);
      left.factor_.add_diagonal(more, 1);
      left.cushion_ = cushion_ + more;
    }
    *this = std::move(left);
    return {};
  }

  Status raise(Real power) {
    const Status status = check_limit(0, power);
    if (status) {
      count_ = count_.times(power);
      factor_.scale(power);
      squares_ *= power;
      cushion_ *= power;
      error_ = is_count(power) ? error_ : std::max(error_, batch_error);
    }
    return status;
  }

  /// Becomes 1 if it is that but for rounding.
  bool clear_if_negligible() {
    if (!count_.is_negligible() || !is_within_rounding()) {
      return false;
    }
    count_.clear();
    factor_ = Factor{factor_.size()};
    squares_.setZero();
    cushion_.setZero();
    error_ = 0;
    return true;
  }

  friend bool operator==(const RowSums& a, const RowSums& b) noexcept {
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

  [[nodiscard]] Fields<Field<"inputs", std::int64_t>, Field<"outputs", std::int64_t>,
                       Field<"count", Total<Real>>, Field<"factor", Factor>,
                       HiddenField<"squares", Column>, HiddenField<"cushion", Column>,
                       HiddenField<"error", Real>>
  fields() const {
    return {inputs_, outputs_, count_, factor_, squares_, cushion_, error_};
  }

  // The rest serves the library's own kernels.

  [[nodiscard]] const Factor& factor() const noexcept { return factor_; }
  [[nodiscard]] const Column& cushion() const noexcept { return cushion_; }

  /// Whether every pivot is far above rounding error. Unlike `first_dependent`, it costs O(d).
  [[nodiscard]] bool is_plainly_regular() const noexcept {
    for (std::int64_t j = 0; j < factor_.size(); ++j) {
      if (!(factor_.pivot(j).high > epsilon<Real> * squares_[j] + Real{1e9} * cushion_[j])) {
        return false;
      }
    }
    return true;
  }

  /// The first of the leading `columns` that those before it predict but for rounding, or else −1.
  [[nodiscard]] std::int64_t first_dependent(std::int64_t columns) const {
    const Column noise = squares_ * (batch_error * batch_error) + 2 * cushion_;
    for (std::int64_t j = 0; j < columns; ++j) {
      if (!(factor_.pivot(j).high >
            noise[j] + factor_.coefficients(j, j).high.cwiseAbs2().dot(noise))) {
        return j;
      }
    }
    return -1;
  }

 protected:
  explicit RowSums(std::int64_t inputs = Inputs, std::int64_t outputs = Outputs)
      : inputs_{inputs},
        outputs_{outputs},
        factor_{inputs < 0 || outputs < 0 ? 0 : inputs + outputs},
        squares_{Column::Zero(factor_.size())},
        cushion_{squares_} {}

 private:
  template <std::floating_point, int, int, RowKind>
  friend class RowSums;
  friend Restorer;

  /// What one row, and one batch, may put U′DU off by, relative to the squares of its columns.
  static constexpr Real row_error = 4 * epsilon<Real> * epsilon<Real>;
  static constexpr Real batch_error = 256 * epsilon<Real>;

  static constexpr Status too_large{
      "the squares of a column would add up to more than the limit of 1e200"};

  void resume(std::int64_t inputs, std::int64_t outputs, const Total<Real>& count, Factor factor,
              const Column& squares, const Column& cushion, Real error) {
    const auto fits = [](std::int64_t saved, std::int64_t known) -> bool {
      return saved == known || (known < 0 && saved > 0 && saved <= most_columns);
    };
    require_saved(fits(inputs, inputs_), "inputs", "fit the likelihood");
    require_saved(fits(outputs, outputs_), "outputs", "fit the likelihood");
    const std::int64_t size = inputs < 0 || outputs < 0 ? 0 : inputs + outputs;
    require_saved(factor.size() == size && squares.size() == size && cushion.size() == size &&
                      (size > 0 || count.value() == 0),
                  "factor", "have a column for each input and output, as must the other fields");
    require_saved((squares.array() >= 0).all(), "squares", "not be negative");
    require_saved((cushion.array() >= 0).all(), "cushion", "not be negative");
    inputs_ = inputs;
    outputs_ = outputs;
    count_ = count;
    factor_ = std::move(factor);
    squares_ = saved_finite("squares", squares);
    cushion_ = saved_finite("cushion", cushion);
    error_ = saved_nonnegative("error", error);
  }

  Status check_columns(std::int64_t inputs, std::int64_t outputs) const noexcept {
    return detail::check_columns(inputs, outputs, inputs_, outputs_, Kind);
  }

  Status check_limit(Real more, Real power) const noexcept {
    const Real total = ((squares_.size() > 0 ? squares_.maxCoeff() : 0) + more) * power;
    return is_finite(total) && total <= Real{1e200} ? Status{} : too_large;
  }

  void take_size(std::int64_t inputs, std::int64_t outputs) {
    if (inputs_ < 0 || outputs_ < 0) {
      *this = RowSums{inputs, outputs};
    }
  }

  template <class Other>
  void gather_errors(const Other& other) noexcept {
    squares_ += other.squares_.head(squares_.size());
    error_ = std::max(error_, other.error_) + row_error;
  }

  /// The diagonal of U′DU.
  static Column squares_of(const Factor& factor) {
    Column sums = Column::Zero(factor.size());
    for (std::int64_t j = 0; j < factor.size(); ++j) {
      for (std::int64_t k = j; factor.pivot(j).high > 0 && k < factor.size(); ++k) {
        const Real entry = k == j ? 1 : factor.entry(j, k).high;
        sums[k] += factor.pivot(j).high * entry * entry;
      }
    }
    return sums;
  }

  [[nodiscard]] bool is_within_rounding() const {
    return (squares_of(factor_).array() <= (2 * cushion_ + 1024 * error_ * squares_).array()).all();
  }

  template <Number X, Number Y>
  Status add_rows(const RowSlice<X, Y>& rows, [[maybe_unused]] simd::InstructionSet set) {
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
    RowSums part{rows.inputs.columns, rows.outputs.columns};
    bool done = false;
    if constexpr (std::same_as<Real, double> && simd::Vectorizable<X> && simd::Vectorizable<Y>) {
      done = set != simd::InstructionSet::scalar &&
             rows.count() >= static_cast<std::int64_t>(simd::block_rows) &&
             part.set_from_blocks(rows, set);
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
  bool set_from_blocks(const RowSlice<X, Y>& rows, simd::InstructionSet set) {
    RowBlocks<size_if_fixed, X, Y> blocks{rows, set};
    std::optional<Factor> factor;
    if constexpr (Kind == RowKind::vectors) {
      factor = blocks.by_scatter();
    } else {
      factor = blocks.by_reflections();
    }
    const Column squares = factor ? squares_of(*factor) : squares_;
    if (!factor || !check_limit(squares.sum(), 1)) {
      return false;
    }
    factor_ = std::move(*factor);
    squares_ = squares;
    count_ += rows.count();
    error_ = batch_error;
    return true;
  }

  template <Number X, Number Y>
  Status add_row(const RowSlice<X, Y>& rows, std::int64_t i) {
    typename Factor::Row row{factor_.size()};
    if (const Status status = read_row(rows, i, row); !status) {
      return status;
    }
    if (const Status status = check_limit(row.high.cwiseAbs2().maxCoeff(), 1); !status) {
      return status;
    }
    count_ += true;
    squares_ += row.high.cwiseAbs2();
    error_ += row_error;
    factor_.add(row, 1);
    return {};
  }

  std::int64_t inputs_;
  std::int64_t outputs_;
  Total<Real> count_;
  Factor factor_;
  Column
      squares_;  // of each column, over every row that has come or gone: the scale of its rounding
  Column cushion_;  // what has been added to the diagonal
  Real error_ = 0;  // a bound on the rounding, relative to the squares
};

}  // namespace conjugate::detail

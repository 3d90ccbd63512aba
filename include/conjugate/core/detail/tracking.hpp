/// \file
/// The summary inside a `Model`, for pairs that keep something of the posterior beside it.
#pragma once

#include <concepts>
#include <optional>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/summary.hpp>

namespace conjugate::detail {

/// What a pair keeps beside a model's summary. A specialisation is built from the prior and the
/// likelihood, and has
/// - `check(kernel, part)`, a `Status`: whether the prior allows the two kernels together;
/// - `multiply(part)`, `divide(part, kernel)` and `restart(kernel)`, which follow the summary;
/// - `is_precise(kernel)`, whether removals have left the posterior nine digits;
/// - optionally `read_row(factor)` and `multiply_row(row)`, for a table of one row. The second
///   cannot fail;
/// - optionally `log_predictive(kernel, factor)`, an optional, if there is no log constant;
/// - `fields()` and `resume`, if it changes with the data.
template <class Prior, class L>
struct Tracker {
  Tracker() = delete;
};

template <class Prior, class L>
concept Tracked = std::constructible_from<Tracker<Prior, L>, const Prior&, const L&>;

template <class Prior, class L>
concept KeepsState = requires(const Tracker<Prior, L>& tracker) { tracker.fields(); };

/// Each change is first summarised by itself. That part then goes to a copy of the tracker, and to
/// the summary.
template <class Prior, Likelihood L>
class TrackedSummary : public SummaryFor<Prior, L> {
  using Base = SummaryFor<Prior, L>;
  using Real = typename Base::real_type;

 public:
  TrackedSummary(const Prior& prior, const L& likelihood)
      : Base{likelihood}, tracker_{prior, likelihood} {}

  template <DataOf<L> Data, class... Weights>
  Status try_add(Data&& data, Weights... weight) {
    if constexpr (sizeof...(Weights) == 0 &&
                  requires { tracker_.read_row(this->likelihood().factor(data)); }) {
      if (this->count() > 0) {  // so the summary already has the prior's columns
        return add_table(data);
      }
    }
    Base part{this->likelihood()};
    const Status status = part.try_add(data, weight...);
    return status ? merge(part) : status;
  }

  template <DataOf<L> Data, class... Weights>
  void add(Data&& data, Weights... weight) {
    try_add(data, weight...).require(L::name);
  }

  template <DataOf<L> Data, class... Weights>
  void remove(Data&& data, Weights... weight) {
    Base part{this->likelihood()};
    part.add(data, weight...);
    Tracker<Prior, L> next = tracker_;
    const auto follow = [&](const typename Base::kernel_type& left) -> bool {
      next.divide(part.kernel(), left);
      return next.is_precise(left) || is_precise(left);
    };
    SummaryAccess::subtract<L, Real>(*this, part, follow).require(L::name);
    tracker_ = std::move(next);
  }

  template <Likelihood Other>
  TrackedSummary& operator+=(const Summary<Other, Real>& other) {
    merge(Summary<Other, Real>{other}).require(L::name);  // a copy, as it may be this very summary
    return *this;
  }

  template <Number T>
  [[nodiscard]] TrackedSummary scaled(T factor) const {
    TrackedSummary result = *this;
    static_cast<Base&>(result) = Base::scaled(factor);
    result.tracker_.restart(result.kernel());
    return result;
  }

  template <ObservationOf<L> T>
    requires requires(const Tracker<Prior, L>& tracker, const Base& seen, const T& x) {
      tracker.log_predictive(seen.kernel(), seen.likelihood().factor(x));
    }
  [[nodiscard]] std::optional<Real> log_predictive(const T& x) const {
    this->likelihood().check(x).for_observation(0).require(L::name);
    return tracker_.log_predictive(this->kernel(), this->likelihood().factor(x));
  }

  [[nodiscard]] const Tracker<Prior, L>& tracker() const noexcept { return tracker_; }

  /// Takes over a saved state, while it is still empty.
  template <class... SavedTracker>
  void resume(Base summary, SavedTracker... tracker) {
    tracker_.check(this->kernel(), summary.kernel()).require(L::name);
    (Restorer::resume(tracker_, std::move(tracker)), ...);
    static_cast<Base&>(*this) = std::move(summary);
  }

 private:
  /// A single row goes in place.
  template <ObservationOf<L> Table>
  Status add_table(const Table& table) {
    if (const Status status = this->likelihood().check(table); !status) {
      return status.for_observation(0);
    }
    const auto rows = this->likelihood().factor(table);
    if (rows.count() != 1) {
      Base part{this->likelihood()};
      const Status status = SummaryAccess::add_rows(part, rows);
      return status ? merge(part) : status;
    }
    auto row = tracker_.read_row(rows);
    const Status status = SummaryAccess::add_rows<L, Real>(*this, rows);
    if (status) {
      tracker_.multiply_row(row);
    }
    return status;
  }

  template <Likelihood Other>
  Status merge(const Summary<Other, Real>& part) {
    if (const Status status = tracker_.check(this->kernel(), part.kernel()); !status) {
      return status;
    }
    Tracker<Prior, L> next = tracker_;
    next.multiply(part.kernel());
    const Status status = SummaryAccess::merge<L, Other, Real>(*this, part);
    if (status) {
      tracker_ = std::move(next);
    }
    return status;
  }

  Tracker<Prior, L> tracker_;
};

}  // namespace conjugate::detail

/// \file
/// Decides which observations of a series are set aside.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/sequential/detail/time_steps.hpp>
#include <conjugate/sequential/discount.hpp>

namespace conjugate::detail {

class OutlierScreen {
 public:
  /// It keeps everything.
  OutlierScreen() = default;

  OutlierScreen(std::string_view context, SetAside rule)
      : probability_{require_probability<double>(context, "probability", rule.probability)},
        in_a_row_{require_count(context, "in_a_row", rule.in_a_row)} {}

  [[nodiscard]] double probability() const noexcept { return probability_; }

  /// `tail()` is the forecast's probability of the smaller tail, from the observation on.
  template <std::invocable Tail>
  bool sets_aside(Tail tail) {
    if (probability_ == 0 || 2 * tail() >= probability_) {
      run_ = 0;
      return false;
    }
    return ++run_ <= in_a_row_;
  }

  [[nodiscard]] Fields<Field<"probability", double>, Field<"in_a_row", std::int64_t>,
                       Field<"run", std::int64_t>>
  fields() const {
    return {probability_, in_a_row_, run_};
  }

  static OutlierScreen from_fields(double probability, std::int64_t in_a_row, std::int64_t run) {
    OutlierScreen screen{"SetAside", {probability, in_a_row}};
    screen.run_ = saved_steps("run", run);
    return screen;
  }

 private:
  double probability_ = 0;
  std::int64_t in_a_row_ = 0;
  std::int64_t run_ = 0;  // of improbable observations, up to the last
};

}  // namespace conjugate::detail

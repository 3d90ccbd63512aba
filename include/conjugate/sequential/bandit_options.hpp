/// \file
/// What may follow the arms of a `Bandit`, and what may follow a reward.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/parameters.hpp>

namespace conjugate {

/// The name under which a bandit's own rewards are known to those that merge it.
struct Server {
  std::string name;
};

/// The time in which a reward loses half its weight: a number in any unit, or a `std::chrono`
/// duration.
struct HalfLife {
  double value;

  template <Number T>
  constexpr explicit HalfLife(T time) noexcept : value{static_cast<double>(time)} {}

  /// It is kept in seconds.
  template <class Duration, class Period = typename Duration::period>
  constexpr explicit HalfLife(Duration time) noexcept
      : value{static_cast<double>(time.count()) * Period::num / Period::den} {}
};

/// When a reward came: a number in the unit of the half-life, or a `std::chrono` time point.
struct Timestamp {
  double value;

  template <Number T>
  constexpr explicit Timestamp(T time) noexcept : value{static_cast<double>(time)} {}

  template <class Point, class = typename Point::clock>
  constexpr explicit Timestamp(Point time) noexcept
      : value{HalfLife{time.time_since_epoch()}.value} {}
};

namespace detail {

/// What may follow a bandit's arms, in either order.
struct BanditOptions {
  std::string server;
  std::optional<double> half_life;

  void set(Server given) { server = std::move(given.name); }
  void set(HalfLife given) noexcept { half_life = given.value; }
};

/// What may follow a reward.
struct RewardOptions {
  double weight = 1;
  std::optional<double> time;

  template <Number W>
  void set(Weight<W> given) {
    weight = require_nonnegative<double>("Bandit", "weight", given.value);
  }
  void set(Timestamp given) noexcept { time = given.value; }
};

template <class Option, class Options>
concept OptionOf = requires(Options options, Option option) { options.set(option); };

template <class Options, class... Given>
Options options_from(Given... given) {
  Options options;
  (options.set(std::move(given)), ...);
  return options;
}

}  // namespace detail

}  // namespace conjugate

/// \file
/// The steps of a Markov chain on K states, with an unknown transition matrix. The first state of a
/// path is taken as given.
///
///     DirichletRows(α), counts kᵢⱼ of steps from i to j  →  DirichletRows(α + k)
///         →  Categorical(row `from` of α, normalised)
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/kernels/detail/transitions.hpp>
#include <conjugate/likelihoods/discrete/categorical.hpp>

namespace conjugate {

/// The steps of a path of states. The result owns a copy of the path, unless that is a mere
/// reference, as a `std::span` is.
template <std::ranges::random_access_range Path>
  requires NumberRange<Path> && std::ranges::sized_range<Path>
[[nodiscard]] std::ranges::random_access_range auto transitions(Path&& path) {
  using Plain = std::remove_cvref_t<Path>;
  using State = detail::Element<Path>;
  using Index = std::ranges::range_difference_t<Path>;
  const Index size = std::ranges::distance(path);
  using Kept = std::conditional_t<std::ranges::borrowed_range<Plain>, Plain, std::vector<State>>;
  const auto keep = [&]() -> Kept {
    if constexpr (std::same_as<Kept, Plain>) {
      return std::forward<Path>(path);
    } else {
      return Kept(std::ranges::begin(path), std::ranges::begin(path) + size);
    }
  };
  return std::views::iota(Index{0}, std::max<Index>(size, 1) - 1) |
         std::views::transform([owned = keep()](Index i) -> Transition {
           const auto states = std::ranges::begin(owned);
           return {.from = static_cast<State>(states[i]), .to = static_cast<State>(states[i + 1])};
         });
}

namespace likelihood {

/// An observation is a `Transition`, or the state that follows the likelihood's own `from`.
class MarkovChain {
 public:
  static constexpr std::string_view name = "MarkovChain";
  /// The independence form: Jeffreys' prior of each row by itself.
  static constexpr SharePower jeffreys{-0.5};
  static constexpr std::int64_t most_states = 65'536;

  template <Number T>
  constexpr explicit MarkovChain(T states)
      : states_{detail::require_count(name, "states", states)} {
    if (states_ < 2 || states_ > most_states) {
      Status{states_, "it must be from 2 to the limit of {}", most_states}.in("states").require(
          name);
    }
  }

  /// With the state from which to predict.
  template <Number T, Number S>
  constexpr MarkovChain(T states, S from) : MarkovChain{states} {
    check_state(from).in("from").require(name);
    from_ = static_cast<std::int64_t>(from);
  }

  [[nodiscard]] constexpr std::int64_t states() const noexcept { return states_; }

  /// Throws if none was given.
  [[nodiscard]] constexpr std::int64_t from() const {
    check_has_from().require(name);
    return from_;
  }

  [[nodiscard]] constexpr Fields<Field<"states", std::int64_t>,
                                 ComputedField<"from", std::optional<std::int64_t>>>
  fields() const {
    return {states_, detail::if_known(from_)};
  }

  template <std::floating_point Real>
  [[nodiscard]] detail::TransitionKernel<Real> kernel() const {
    return detail::TransitionKernel<Real>{states_};
  }

  constexpr Status check(Transition x) const noexcept {
    const Status status = check_state<std::int64_t>(x.from).in("from");
    return status ? check_state<std::int64_t>(x.to).in("to") : status;
  }

  template <Number T>
  constexpr Status check(T to) const noexcept {
    return from_ < 0 ? check_has_from() : check_state(to);
  }

  /// One cell of the matrix, which is numbered row by row.
  [[nodiscard]] constexpr std::array<detail::CategoryCount, 1> factor(Transition x) const noexcept {
    return {{{x.from * states_ + x.to, 1}}};
  }

  template <Number T>
  [[nodiscard]] constexpr std::array<detail::CategoryCount, 1> factor(T to) const {
    return factor(Transition{.from = from_, .to = to});
  }

  template <std::floating_point Real>
  [[nodiscard]] static Real count_of(const detail::TransitionKernel<Real>& kernel) noexcept {
    return kernel.trials();
  }

  template <std::floating_point Real>
  [[nodiscard]] conjugate::Categorical<Real> distribution(
      const Eigen::MatrixX<Real>& matrix) const {
    detail::check_size("the number of states", states_, matrix.rows()).require(name);
    if (matrix.row(from()).sum() == 0) {
      Status{from_, "there is no estimate without a step from that state"}.in("from").require(name);
    }
    return conjugate::Categorical<Real>{matrix.row(from_)};
  }

  template <std::floating_point Real>
  [[nodiscard]] conjugate::Categorical<Real> plug_in(const DirichletRows<Real>& posterior) const {
    return Categorical{states_}.distribution(posterior.row(from()).mode());
  }

  template <std::floating_point Real>
  [[nodiscard]] conjugate::Categorical<Real> predictive(
      const DirichletRows<Real>& posterior) const {
    return Categorical{states_}.predictive(posterior.row(from()));
  }

 private:
  friend detail::Restorer;

  static MarkovChain from_fields(std::int64_t states, std::optional<std::int64_t> from) {
    return from ? MarkovChain{states, *from} : MarkovChain{states};
  }

  template <Number T>
  constexpr Status check_state(T state) const noexcept {
    return detail::is_count(state) && static_cast<std::int64_t>(state) < states_
               ? Status{}
               : Status{state, "a state must be a whole number from 0 to {}", states_ - 1};
  }

  constexpr Status check_has_from() const noexcept {
    return from_ >= 0 ? Status{}
                      : Status{
                            "the state to step from is not known; say "
                            "likelihood::MarkovChain{states, from}, or pass transitions(path)"};
  }

  std::int64_t states_;
  std::int64_t from_ = -1;
};

}  // namespace likelihood

template <std::floating_point Real>
struct default_likelihood<DirichletRows<Real>, Transition> {
  static likelihood::MarkovChain of(const DirichletRows<Real>& prior) {
    return likelihood::MarkovChain{prior.size()};
  }
};

}  // namespace conjugate

/// \file
/// Where the models of an array are kept. A model is in the columns if the pair has them and they
/// keep its digits. Otherwise it is separate, as after an outlier, and goes back when it can.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <conjugate/core/detail/column_models.hpp>
#include <conjugate/core/detail/separate_models.hpp>
#include <conjugate/core/update.hpp>

namespace conjugate::detail {

/// A member that returns a bad `Status`, or throws, has changed nothing.
template <class Prior, Likelihood L>
class ModelStore {
  using Real = Wide<RealOf<Prior>>;
  using Parts = ModelParts<Prior, L, Real>;
  static constexpr bool has_columns = HasColumns<Prior, L>;

 public:
  using Statistic = typename Parts::Statistic;
  using State = typename SeparateModels<Prior, L, Real>::State;

  ModelStore(Prior prior, L likelihood, bool forgets)
      : prior_{std::move(prior)},
        likelihood_{std::move(likelihood)},
        empty_{state_of(Statistic{likelihood_})},
        columns_{prior_, likelihood_, forgets} {}

  [[nodiscard]] const Prior& prior() const noexcept { return prior_; }
  [[nodiscard]] const L& likelihood() const noexcept { return likelihood_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] const ColumnModels<Prior, L>& columns() const noexcept { return columns_; }
  [[nodiscard]] const State* separate(std::size_t k) const noexcept { return separate_.find(k); }
  [[nodiscard]] bool has_separate() const noexcept { return separate_.count() > 0; }
  [[nodiscard]] const State& empty() const noexcept { return empty_; }

  [[nodiscard]] bool is_in_columns(std::size_t k) const noexcept {
    return columns_.exists() && separate(k) == nullptr;
  }

  /// The number of sums that a model has in the columns, or else 1.
  [[nodiscard]] std::size_t width() const noexcept {
    std::size_t sums = 1;
    in_columns([&](const auto& columns) -> void { sums = columns.sums().width(); });
    return sums;
  }

  [[nodiscard]] Real count(std::size_t k) const noexcept {
    Real own = 0;
    in_columns([&](const auto& columns) -> void { own = columns.count(k); });
    return separate(k) == nullptr ? own : separate(k)->statistic.count();
  }

  [[nodiscard]] Statistic statistic(std::size_t k) const {
    if constexpr (has_columns) {
      if (is_in_columns(k)) {
        return columns_.statistic(k);
      }
    }
    return (separate(k) == nullptr ? empty_ : *separate(k)).statistic;
  }

  void use([[maybe_unused]] simd::InstructionSet set) noexcept {
    in_columns([set](auto& columns) -> void { columns.use(set); });
  }

  void grow(std::size_t size) {
    in_columns([&](auto& columns) -> void {
      columns.sums().reserve(size);
      for (std::size_t k = size_; k < size; ++k) {
        columns.derive(k);
      }
    });
    size_ = size;
  }

  void clear(std::size_t k) noexcept {
    separate_.move(k, k);
    in_columns([k](auto& columns) -> void {
      columns.sums().clear(k);
      columns.derive(k);
    });
  }

  /// The last model takes the place of model k.
  void remove(std::size_t k) noexcept {
    --size_;
    separate_.move(size_, k);
    in_columns([&](auto& columns) -> void { columns.sums().move(size_, k); });
  }

  /// The other models keep their order. There is at least one place, and they rise.
  void erase(const std::vector<std::size_t>& places) noexcept {
    separate_.erase(size_, places);
    in_columns([&](auto& columns) -> void { columns.sums().erase(size_, places); });
    size_ -= places.size();
  }

  /// Adds data with a checked weight, or removes it.
  template <bool Removes, class Data, class W = UnitWeight>
  [[gnu::always_inline]] Status change(std::size_t k, Data& data, W weight = {}) {
    if constexpr (has_columns) {
      const auto one = [&](const auto& x) -> bool {
        return likelihood_.check(x) &&
               changed_columns<Removes>(k, x, weight, is_count(+weight) ? 0 : 1);
      };
      if (is_in_columns(k) && weight > 0 &&
          one_or_many(likelihood_, data, one, [](auto& /*many*/) -> bool { return false; }))
          [[likely]] {
        return {};
      }
    }
    return change_slowly<Removes>(k, data, weight);
  }

  template <bool Removes, class Part>
  Status change_by(std::size_t k, const Part& part) {
    if constexpr (has_columns) {
      if (is_in_columns(k) &&
          changed_columns<Removes>(k, part, UnitWeight{}, SummaryAccess::weightings(part))) {
        return {};
      }
    }
    const auto step = [&](Parts parts) -> Status {
      if constexpr (Removes) {
        return parts.subtract(part);
      } else {
        return parts.add(part);
      }
    };
    if (separate(k) != nullptr && !(Removes && columns_.exists())) {
      return step(parts_of(separate_.edit(k)));
    }
    auto state =
        std::make_unique<State>(separate(k) != nullptr ? *separate(k) : state_of(statistic(k)));
    const Status status = step(parts_of(*state));
    if (status) {
      replace(k, std::move(state), Removes);
    }
    return status;
  }

  /// Multiplies the weights of one model by a factor, which may stand for any number of decays.
  void age(std::size_t k, Real factor) {
    if (factor != 1 && !combined_columns(k, factor, *this, k, 0)) {
      replace(k, std::make_unique<State>(state_of(statistic(k, factor))), true);
    }
  }

  /// Whether every model is a row of sums, and no more.
  [[nodiscard]] bool is_plain() const noexcept {
    if constexpr (has_columns) {
      return !columns_.derives_values && columns_.exists() && !has_separate();
    }
    return false;
  }

  /// After this, a plain store can `grow` to the size, and `add_model` from another, without fail.
  /// Unless `has_sums`, that is only ever to an empty model, with a factor of 1.
  void reserve(std::size_t size, [[maybe_unused]] const ModelStore& other,
               [[maybe_unused]] bool has_sums) {
    in_columns([&](auto& columns) -> void {
      columns.sums().reserve(size);
      other.in_columns([&](const auto& theirs) -> void {
        has_sums || theirs.sums().has_low() ? columns.sums().reserve_low() : void();
      });
    });
  }

  /// Adds the data of model j of a store with the same prior, after `age(j, factor)`.
  void add_model(std::size_t k, const ModelStore& other, std::size_t j, Real factor) {
    if constexpr (has_columns) {
      if (!is_in_transaction_ && is_plain() && other.is_plain()) {
        columns_.add_row(k, other.columns_, j, factor);
        return;
      }
    }
    if (combined_columns(k, 1, other, j, factor) || other.count(j) == 0) {
      return;
    }
    if (factor == 1 && count(k) == 0 && other.separate(j) != nullptr) {
      replace(k, std::make_unique<State>(*other.separate(j)), false);
    } else {
      change_by<false>(k, other.statistic(j, factor)).require(L::name);
    }
  }

  /// After `age(k, factor)`.
  [[nodiscard]] Statistic statistic(std::size_t k, Real factor) const {
    Statistic own = statistic(k);
    SummaryAccess::age(own, factor).require(L::name);
    return own;
  }

  /// The same, by the quickest route. Its last digits may depend on the order of the data.
  [[nodiscard, gnu::always_inline]] PosteriorOf<Prior, L> posterior(std::size_t k,
                                                                    Real factor) const {
    if constexpr (requires { columns_.posterior(prior_, k, factor); }) {
      if (is_in_columns(k)) {
        return columns_.posterior(prior_, k, factor);
      }
    } else if constexpr (requires { empty_.statistic.kernel().posterior(prior_, empty_.cache); }) {
      if (const State* const own = separate(k); own != nullptr && factor == 1) {
        return own->statistic.kernel().posterior(prior_, own->cache);
      }
    }
    return update(prior_, Summary<L, Real>{likelihood_, statistic(k, factor)});
  }

  /// Adds a checked observation to the models for which `takes(k)` holds. `all_take` says that it
  /// holds for all.
  template <class T, std::predicate<std::size_t> Takes>
  void observe_all(const T& x, bool all_take, Takes takes) {
    if constexpr (has_columns) {
      if (all_take && columns_.exists() && !has_separate() && columns_.add_to_all(x, size_)) {
        return;
      }
    }
    transaction([&]() -> void {
      for (std::size_t k = 0; k < size_; ++k) {
        (takes(k) ? change<false>(k, x) : Status{}).require(L::name);
      }
    });
  }

  /// Calls `work()`, and undoes all its changes if it throws. Within another, it is part of that.
  template <std::invocable Work>
  [[gnu::always_inline]] void transaction(Work work) {
    const bool is_outermost = !is_in_transaction_;
    bool is_done = false;
    ScopeExit end{[&]() -> void {
      separate_.end(!is_done);
      in_columns([&](auto& columns) -> void { columns.end(!is_done); });
      is_in_transaction_ = false;
    }};
    end.is_armed = is_outermost;
    separate_.begin();
    is_in_transaction_ = true;
    work();
    is_done = true;
  }

  // These three may stop half-way, so they are for a copy.

  void decay(Real factor) {
    in_columns([factor](auto& columns) -> void { columns.scale(factor); });
    for (std::size_t k = 0; k < size_; ++k) {
      if (separate(k) != nullptr) {
        auto state = std::make_unique<State>(*separate(k));
        parts_of(*state).raise(factor).require(L::name);
        replace(k, std::move(state), true);
      } else {
        derive_or_separate(k);
      }
    }
  }

  void merge(const ModelStore& other) {
    bool has_added_columns = false;
    if constexpr (has_columns) {
      has_added_columns =
          columns_.exists() && !has_separate() && columns_.merge(other.columns_, size_);
    }
    for (std::size_t k = 0; k < size_; ++k) {
      if (has_added_columns) {
        derive_or_separate(k);
      }
      if (other.separate(k) != nullptr || (!has_added_columns && other.count(k) > 0)) {
        change_by<false>(k, other.statistic(k)).require(L::name);
      }
    }
  }

  template <class... Saved>
  void resume_columns([[maybe_unused]] const Saved&... saved) {
    in_columns([&](auto& columns) -> void {
      columns.resume(size_, saved...);
      for (std::size_t k = 0; k < size_; ++k) {
        columns.require_possible(k);
        derive_or_separate(k);
      }
    });
  }

  /// A saved model stays separate, unless `may_join`.
  void resume_model(std::size_t k, Statistic statistic, bool may_join) {
    replace(k, std::make_unique<State>(state_of(std::move(statistic))), may_join);
  }

 private:
  template <class Use>
  void in_columns([[maybe_unused]] Use use) {
    if constexpr (has_columns) {
      if (columns_.exists()) {
        use(columns_);
      }
    }
  }

  template <class Use>
  void in_columns([[maybe_unused]] Use use) const {
    if constexpr (has_columns) {
      if (columns_.exists()) {
        use(columns_);
      }
    }
  }

  [[nodiscard]] State state_of(Statistic statistic) const {
    check_fits(statistic.kernel(), prior_).require(L::name);
    auto cache = make_cache(prior_, likelihood_, statistic.kernel());
    return {std::move(statistic), std::move(cache)};
  }

  [[nodiscard]] Parts parts_of(State& state) const noexcept {
    return {&prior_, &likelihood_, &state.statistic, &state.cache};
  }

  /// Outside a transaction, what has changed is final.
  void commit_columns() noexcept {
    if (!is_in_transaction_) {
      columns_.sums().clear_log();
    }
  }

  template <bool Removes, class Part, class W>
  [[gnu::always_inline]] bool changed_columns(std::size_t k, const Part& part, W weight,
                                              std::int64_t weightings) {
    const bool is_changed = columns_.template change<Removes>(k, part, weight, weightings);
    commit_columns();
    return is_changed;
  }

  bool combined_columns([[maybe_unused]] std::size_t k, [[maybe_unused]] Real kept,
                        [[maybe_unused]] const ModelStore& other, [[maybe_unused]] std::size_t j,
                        [[maybe_unused]] Real added) {
    if constexpr (has_columns) {
      if (is_in_columns(k) && other.is_in_columns(j) &&
          columns_.combine(k, kept, other.columns_, j, added)) {
        commit_columns();
        return true;
      }
    }
    return false;
  }

  template <bool Removes, class Data>
  [[gnu::noinline]] Status change_slowly(std::size_t k, Data& data, Real weight) {
    if (!Removes && weight == 1 && separate(k) != nullptr) {
      return parts_of(separate_.edit(k)).observe(data);
    }
    return with_statistic(likelihood_, empty_.statistic.kernel(), data, weight,
                          [&](const auto& part) -> Status { return change_by<Removes>(k, part); });
  }

  /// Model k becomes `state`: in the columns if it `may_join` them and they take it.
  void replace(std::size_t k, std::unique_ptr<State> state, [[maybe_unused]] bool may_join) {
    separate_.reserve(k);
    in_columns([&](auto& columns) -> void {
      if (separate(k) == nullptr) {
        columns.clear(k);
      }
      ScopeExit restore{[&]() -> void { is_in_transaction_ ? void() : columns.undo(0); }};
      if (may_join && columns.template change<false>(k, state->statistic, UnitWeight{},
                                                     SummaryAccess::weightings(state->statistic))) {
        state = nullptr;
      }
      restore.is_armed = false;
      this->commit_columns();
    });
    separate_.put(k, std::move(state));
  }

  void derive_or_separate([[maybe_unused]] std::size_t k) {
    if constexpr (has_columns) {
      if (columns_.exists() && !columns_.derive(k)) {
        replace(k, std::make_unique<State>(state_of(statistic(k))), false);
      }
    }
  }

  Prior prior_;
  [[no_unique_address]] L likelihood_;
  State empty_;
  [[no_unique_address]] ColumnModels<Prior, L> columns_;
  SeparateModels<Prior, L, Real> separate_;
  std::size_t size_ = 0;
  bool is_in_transaction_ = false;
};

}  // namespace conjugate::detail

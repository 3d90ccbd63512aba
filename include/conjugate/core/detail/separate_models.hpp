/// \file
/// The models of an array that each have a statistic and a cache of their own. While a transaction
/// is open it keeps what it overwrites.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/core/detail/model_parts.hpp>

namespace conjugate::detail {

template <class Prior, Likelihood L, std::floating_point Real>
class SeparateModels {
  using Parts = ModelParts<Prior, L, Real>;

 public:
  struct State {
    typename Parts::Statistic statistic;
    [[no_unique_address]] typename Parts::Cache cache;
    bool is_logged = false;
  };

  SeparateModels() = default;
  SeparateModels(SeparateModels&&) noexcept = default;
  SeparateModels& operator=(SeparateModels&&) noexcept = default;
  SeparateModels& operator=(const SeparateModels&) = delete;
  ~SeparateModels() = default;

  SeparateModels(const SeparateModels& other) : slots_(other.slots_.size()), count_{other.count_} {
    for (std::size_t k = 0; k < slots_.size(); ++k) {
      slots_[k] = other.copy_of(k);
    }
  }

  [[nodiscard]] std::size_t count() const noexcept { return count_; }

  /// Null unless model k is here.
  [[nodiscard]] const State* find(std::size_t k) const noexcept {
    return k < slots_.size() ? slots_[k].get() : nullptr;
  }

  /// A model that is here, and is about to change.
  State& edit(std::size_t k) {
    if (is_logging_ && !slots_[k]->is_logged) {
      log_.emplace_back(k, copy_of(k));
      slots_[k]->is_logged = true;
    }
    return *slots_[k];
  }

  /// After this, one `put` for model k cannot fail.
  void reserve(std::size_t k) {
    make_room(log_, is_logging_ ? log_.size() + 1 : 0);
    make_room(slots_, k + 1);
    slots_.resize(std::max(slots_.size(), k + 1));
  }

  /// Null takes the model away.
  void put(std::size_t k, std::unique_ptr<State> state) {
    if (state) {
      state->is_logged = is_logging_;
    }
    exchange(k, state);
    if (is_logging_) {
      log_.emplace_back(k, std::move(state));
    }
  }

  void begin() noexcept { is_logging_ = true; }

  void end(bool is_undone) noexcept {
    for (; !log_.empty(); log_.pop_back()) {
      auto& [k, before] = log_.back();
      if (is_undone) {
        exchange(k, before);
      }
      if (slots_[k]) {
        slots_[k]->is_logged = false;
      }
    }
    is_logging_ = false;
  }

  /// Model `to` must not come after `from`.
  void move(std::size_t from, std::size_t to) noexcept {
    std::unique_ptr<State> state;
    exchange(from, state);
    if (from != to) {
      exchange(to, state);
    }
  }

  void erase(std::size_t models, const std::vector<std::size_t>& places) noexcept {
    for (std::size_t k = places.front(), gaps = 0; count_ > 0 && k < models; ++k) {
      const bool goes = gaps < places.size() && places[gaps] == k;
      move(k, goes ? k : k - gaps);
      gaps += goes ? 1 : 0;
    }
  }

 private:
  [[nodiscard]] std::unique_ptr<State> copy_of(std::size_t k) const {
    return slots_[k] ? std::make_unique<State>(*slots_[k]) : nullptr;
  }

  void exchange(std::size_t k, std::unique_ptr<State>& state) noexcept {
    if (k < slots_.size()) {
      count_ = count_ + (state ? 1 : 0) - (slots_[k] ? 1 : 0);
      slots_[k].swap(state);
    }
  }

  std::vector<std::unique_ptr<State>> slots_;  // up to the last model that has been here
  std::size_t count_ = 0;
  std::vector<std::pair<std::size_t, std::unique_ptr<State>>> log_;
  bool is_logging_ = false;
};

}  // namespace conjugate::detail

/// \file
/// The rewards of one arm, kept apart by the server that observed them. Each part carries its
/// server's clock, and a merge keeps the later of two, so merging again changes nothing.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include <conjugate/core/concepts.hpp>
#include <conjugate/core/restoring.hpp>

namespace conjugate::detail {

template <class Summary>
class Ledger {
  struct Part {
    Summary rewards;
    std::int64_t time;

    [[nodiscard]] Fields<Field<"rewards", Summary>, HiddenField<"time", std::int64_t>> fields()
        const {
      return {rewards, time};
    }
  };

  struct Heard {
    std::string server;
    Part part;

    [[nodiscard]] Fields<Field<"server", std::string>, Field<"part", Part>> fields() const {
      return {server, part};
    }
  };

 public:
  explicit Ledger(Summary empty) : own_{std::move(empty), 0} {}

  [[nodiscard]] const Summary& own() const noexcept { return own_.rewards; }
  [[nodiscard]] Summary total() const { return with_others(own()); }

  [[nodiscard]] Summary with_others(Summary rewards) const {
    for (const auto& [server, part] : heard_) {
      rewards += part.rewards;
    }
    return rewards;
  }

  void set_own(Summary rewards, std::int64_t time) { own_ = {std::move(rewards), time}; }

  /// Every server decays for itself, so the clocks stand still.
  template <Number T>
  void decay(T factor) {
    own_.rewards = own_.rewards.scaled(factor);
    for (auto& [server, part] : heard_) {
      part.rewards = part.rewards.scaled(factor);
    }
  }

  void merge(const std::string& server, const Ledger& other, const std::string& other_server,
             std::int64_t time) {
    const auto hear = [&](const std::string& source, const Part& part) -> void {
      if (source != server && part.time > 0) {
        Part& known = heard_.try_emplace(source, part).first->second;
        if (part.time > known.time) {
          known = part;
        }
      }
    };
    for (const auto& [source, part] : other.heard_) {
      hear(source, part);
    }
    if (other_server.empty()) {
      set_own(own() + other.own(), time);
    } else {
      hear(other_server, other.own_);
    }
  }

  [[nodiscard]] Fields<Field<"own", Part>, ComputedField<"heard", std::vector<Heard>>> fields()
      const {
    std::vector<Heard> heard;
    heard.reserve(heard_.size());
    for (const auto& [server, part] : heard_) {
      heard.push_back({server, part});
    }
    return {own_, std::move(heard)};
  }

  static Ledger from_fields(Part own, const std::vector<Heard>& heard) {
    Ledger ledger{std::move(own.rewards)};
    ledger.own_.time = saved_nonnegative("time", own.time);
    for (const auto& [server, part] : heard) {
      require_saved(part.time > 0, "time", "be positive");
      require_saved(ledger.heard_.emplace(server, part).second, "heard", "name each server once");
    }
    return ledger;
  }

  [[nodiscard]] std::int64_t time() const noexcept { return own_.time; }

 private:
  Part own_;
  std::map<std::string, Part> heard_;
};

}  // namespace conjugate::detail

/// \file
/// The saved form of the models of an array: the columns, and a statistic for each model apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <conjugate/core/detail/model_store.hpp>

namespace conjugate::detail {

inline constexpr std::int64_t most_array_sums = 4'000'000'000;

/// Throws unless so many models, of so many sums each, are within the limit.
template <Number Count>
std::size_t require_array_size(Count size, std::size_t width) {
  const std::int64_t most = most_array_sums / static_cast<std::int64_t>(width);
  if (!is_count(size) || static_cast<std::int64_t>(size) > most) {
    Status{size, "it must be a whole number from 0 to {}", most}
        .in("the number of models")
        .require("ModelArray");
  }
  return static_cast<std::size_t>(size);
}

template <class Prior, Likelihood L>
class SavedModels {
  using Store = ModelStore<Prior, L>;
  using Statistic = typename Store::Statistic;
  using Column = SavedColumn<Dependent<double, L>>;

 public:
  explicit SavedModels(const Store& store) : size_{static_cast<std::int64_t>(store.size())} {
    if constexpr (HasColumns<Prior, L>) {
      if (const auto& columns = store.columns(); columns.exists()) {
        weightings_ = columns.weightings();
        count_ = columns.saved_count(store.size());
        log_constant_ = columns.saved_log_constant(store.size());
        sums_ = columns.saved_sums(store.size());
      }
    }
    for (std::size_t k = 0; k < store.size(); ++k) {
      if (store.separate(k) != nullptr) {
        keys_.push_back(static_cast<std::int64_t>(k));
        summaries_.emplace_back(store.likelihood(), store.statistic(k));
      }
    }
  }

  [[nodiscard]] Fields<Field<"size", std::int64_t>, HiddenField<"weightings", std::int64_t>,
                       Field<"count", Column>, Field<"log_constant", Column>,
                       Field<"sums", std::vector<Column>>, Field<"keys", std::vector<std::int64_t>>,
                       Field<"summaries", std::vector<SummaryFor<Prior, L>>>>
  fields() const {
    return {size_, weightings_, count_, log_constant_, sums_, keys_, summaries_};
  }

  [[nodiscard]] std::int64_t size() const noexcept { return size_; }

  /// Throws unless each count and log constant could belong with its kernel.
  static void require_consistent(const Store& store) {
    for (std::size_t k = 0; k < store.size(); ++k) {
      if (store.count(k) > 0 && store.separate(k) == nullptr) {
        SummaryAccess::require_consistent(
            SummaryFor<Prior, L>{store.likelihood(), store.statistic(k)});
      }
    }
  }

  /// Fills a store that has no models.
  void restore(Store& store) const {
    require_saved(weightings_ >= 0 && weightings_ >> 62U == 0, "weightings",
                  "be a count below 2^62");
    require_saved(store.columns().exists() || (sums_.empty() && count_.high.empty()), "sums",
                  "be empty, since this pair has no columns");
    require_saved(keys_.size() == summaries_.size(), "keys", "be as many as the summaries");
    store.grow(require_array_size(size_, store.width()));
    store.resume_columns(weightings_, count_, log_constant_, sums_);
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      require_saved(keys_[i] >= (i == 0 ? 0 : keys_[i - 1] + 1) && keys_[i] < size_ &&
                        store.count(static_cast<std::size_t>(keys_[i])) == 0,
                    "keys", "be rising indices of models that have no sums in the columns");
      check_same(store.likelihood(), summaries_[i].likelihood()).require("summaries");
      // If they were saved before the pair had columns, they may join those.
      store.resume_model(static_cast<std::size_t>(keys_[i]), summaries_[i].statistic(),
                         sums_.empty());
    }
  }

 private:
  friend Restorer;

  SavedModels(std::int64_t size, std::int64_t weightings, Column count, Column log_constant,
              std::vector<Column> sums, std::vector<std::int64_t> keys,
              std::vector<SummaryFor<Prior, L>> summaries)
      : size_{size},
        weightings_{weightings},
        count_{std::move(count)},
        log_constant_{std::move(log_constant)},
        sums_{std::move(sums)},
        keys_{std::move(keys)},
        summaries_{std::move(summaries)} {}

  std::int64_t size_;
  std::int64_t weightings_ = 0;
  Column count_;
  Column log_constant_;
  std::vector<Column> sums_;
  std::vector<std::int64_t> keys_;
  std::vector<SummaryFor<Prior, L>> summaries_;
};

}  // namespace conjugate::detail

/// \file
/// Many models of one pair, which share a prior: clusters, topics, classes, or counters by key.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/detail/model_scores.hpp>
#include <conjugate/core/detail/saved_models.hpp>
#include <conjugate/core/detail/slices.hpp>
#include <conjugate/core/detail/weighted_draw.hpp>
#include <conjugate/core/model.hpp>
#include <conjugate/detail/numerics/random/variates.hpp>

namespace conjugate {
namespace detail {

struct ModelArrayAccess;

/// Somewhere to write a number for each model.
template <class Out>
concept Scores = std::ranges::forward_range<Out> && std::ranges::sized_range<Out> &&
                 std::floating_point<Element<Out>> && std::ranges::output_range<Out, Element<Out>>;

}  // namespace detail

/// The models have the keys 0, 1 and so on. Wherever a member takes data, that is one observation
/// or a range of them. A member that throws leaves the array as it was.
template <class Prior, class L>
class ModelArray {
 public:
  static constexpr std::string_view name = "ModelArray";
  using prior_type = Prior;
  using model_type = Model<Prior, L>;
  using likelihood_type = typename model_type::likelihood_type;
  using real_type = typename model_type::real_type;
  using summary_type = typename model_type::summary_type;
  using posterior_type = typename model_type::posterior_type;

  /// So many models, with no data.
  template <Number Count = int>
  ModelArray(Prior prior, const L& likelihood, Count size = 0)
      : store_{std::move(prior), static_cast<likelihood_type>(likelihood), true} {
    store_.grow(detail::require_array_size(size, store_.width()));
  }

  ModelArray(const ModelArray&) = default;
  ModelArray(ModelArray&&) = default;             // NOLINT(*-noexcept-move-*): as the prior's is
  ModelArray& operator=(ModelArray&&) = default;  // NOLINT(*-noexcept-move-*)
  ~ModelArray() = default;

  ModelArray& operator=(const ModelArray& other) {
    *this = ModelArray{other};
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return store().size(); }

  /// Appends a model with no data, and returns its key.
  std::size_t add() {
    store_.grow(detail::require_array_size(size() + 1, store_.width()));
    return size() - 1;
  }

  /// Takes a model back to the prior.
  template <std::integral Key>
  void clear(Key key) {
    store_.clear(place_of(key));
  }

  /// Removes a model. The last one takes over its key.
  template <std::integral Key>
  void remove(Key key) {
    store_.remove(place_of(key));
  }

  template <std::integral Key, DataOf<L> Data>
  void observe(Key key, Data&& data) {
    store_.template change<false>(place_of(key), data).require(L::name);
  }

  template <std::integral Key, DataOf<L> Data, Number W>
    requires Weighable<L>
  void observe(Key key, Data&& data, Weight<W> weight) {
    store_.template change<false>(place_of(key), data, checked(weight)).require(L::name);
  }

  template <std::integral Key, DataOf<L> Data, std::floating_point W>
    requires Weighable<L>
  void observe(Key key, Data&& data, const Weights<W>& weights) {
    observe(key, summarize<Wide>(likelihood(), data, weights));
  }

  /// Adds summarised data.
  template <std::integral Key>
  void observe(Key key, const summary_type& summary) {
    detail::check_same(likelihood(), summary.likelihood()).require(L::name);
    store_.template change_by<false>(place_of(key), summary.statistic()).require(L::name);
  }

  /// Undoes `observe`, and throws where `Model::forget` does.
  template <std::integral Key, DataOf<L> Data>
    requires Removable<L>
  void forget(Key key, Data&& data) {
    store_.template change<true>(place_of(key), data).require(L::name);
  }

  template <std::integral Key, DataOf<L> Data, Number W>
    requires Removable<L> && Weighable<L>
  void forget(Key key, Data&& data, Weight<W> weight) {
    store_.template change<true>(place_of(key), data, checked(weight)).require(L::name);
  }

  /// Observation i, or row i of a table, goes to model `keys[i]`.
  template <NumberRange Keys, DataOf<L> Data>
    requires std::integral<detail::Element<Keys>>
  void observe_each(Keys&& keys, Data&& values) {
    const auto add_all = [&](Store& store) -> void {
      auto key = std::ranges::begin(keys);
      std::int64_t index = 0;
      const auto add_one = [&](const auto& x) -> void {
        if (key != std::ranges::end(keys)) {
          const detail::Element<Keys> own = *key;
          check_key(own).in("key").at(index).require(name);
          store.template change<false>(static_cast<std::size_t>(own), x)
              .as_observation(index)
              .require(L::name);
          ++key;
          ++index;
        }
      };
      const std::int64_t count = detail::for_each_observation<Wide>(likelihood(), values, add_one);
      detail::check_size("the number of keys",
                         index + std::ranges::distance(std::move(key), std::ranges::end(keys)),
                         count)
          .require(name);
    };
    // To undo a few changes costs less than to copy every model.
    if constexpr (std::ranges::sized_range<Keys>) {
      const std::size_t width = store().width();
      if (2 * static_cast<std::size_t>(std::ranges::size(keys)) * std::min<std::size_t>(width, 64) <
          size() * width) {
        store_.transaction([&]() -> void { add_all(store_); });
        return;
      }
    }
    change_copy(add_all);
  }

  /// Multiplies the weight of all data so far by a factor from 0 to 1. The prior keeps its own.
  template <Number T>
    requires Weighable<L>
  void decay(T factor) {
    check_probability(factor).in("the decay factor").require(name);
    change_copy([factor](Store& store) -> void { store.decay(static_cast<Wide>(factor)); });
  }

  /// Adds the data of each model of an array with the same prior and size.
  void merge(const ModelArray& other) {
    detail::require_same_pair(name, *this, other);
    detail::check_size("the number of models", std::ssize(other), std::ssize(*this)).require(name);
    change_copy([&](Store& store) -> void { store.merge(other.store_); });
  }

  /// Writes the log predictive density of the data under each model. `out` has `size()` entries.
  template <DataOf<L> Data, detail::Scores Out>
    requires detail::HasEvidence<posterior_type, L>
  void log_predictive(Data&& data, Out&& out) const {
    score<true>(data, out);
  }

  /// The same, with no logarithm.
  template <DataOf<L> Data, detail::Scores Out>
    requires detail::HasEvidence<posterior_type, L>
  void predictive_pdf(Data&& data, Out&& out) const {
    score<false>(data, out);
  }

  /// Draws key k with probability proportional to `weights[k]` times the predictive density of x
  /// under model k, as a Gibbs sampler does. The densities may be too small for a `double`.
  template <ObservationOf<L> T, std::ranges::random_access_range Weights,
            detail::RandomGenerator Generator>
    requires NumberRange<const Weights> && detail::HasEvidence<posterior_type, L>
  std::size_t sample_key(const T& x, const Weights& weights, Generator& generator) const {
    detail::check_size("the number of weights", std::ranges::distance(weights), std::ssize(*this))
        .require(name);
    const double uniform = detail::Variates{generator}.uniform();
    if (std::array<Wide, 256> buffer; size() <= buffer.size()) [[likely]] {
      const std::span<Wide> densities(buffer.data(), size());
      detail::score_models<false>(store_, x, densities);
      if (const auto key = detail::draw_index(densities, std::ranges::begin(weights), uniform)) {
        return *key;
      }
    }
    return key_by_logs(x, weights, uniform);
  }

  /// The number of observations of a model, each counted by its weight.
  template <std::integral Key>
  [[nodiscard, gnu::always_inline]] detail::Wide<real_type> count(Key key) const {
    return store_.count(place_of(key));
  }

  template <std::integral Key>
  [[nodiscard]] summary_type summary(Key key) const {
    return {likelihood(), store_.statistic(place_of(key))};
  }

  template <std::integral Key>
  [[nodiscard]] posterior_type posterior(Key key) const {
    return update(prior(), summary(key));
  }

  template <std::integral Key>
    requires detail::HasPredictive<posterior_type, L>
  [[nodiscard]] auto predictive(Key key) const {
    return conjugate::predictive(posterior(key), likelihood());
  }

  /// The log marginal likelihood of a model's data.
  template <std::integral Key>
    requires detail::HasEvidence<Prior, L>
  [[nodiscard]] real_type log_evidence(Key key) const {
    return conjugate::log_evidence(prior(), summary(key));
  }

  /// A copy of one model.
  template <std::integral Key>
  [[nodiscard]] model_type model(Key key) const {
    return detail::Restorer::make<model_type>(prior(), summary(key));
  }

  [[nodiscard]] const Prior& prior() const& { return store().prior(); }
  [[nodiscard]] Prior prior() const&& { return prior(); }
  [[nodiscard]] const likelihood_type& likelihood() const& { return store().likelihood(); }
  [[nodiscard]] likelihood_type likelihood() const&& { return likelihood(); }

  [[nodiscard]] Fields<Field<"prior", Prior>, Field<"likelihood", likelihood_type>,
                       ComputedField<"models", detail::SavedModels<Prior, likelihood_type>>>
  fields() const {
    return {prior(), likelihood(), Saved{store_}};
  }

 private:
  friend detail::Restorer;
  friend detail::ModelArrayAccess;
  using Wide = detail::Wide<real_type>;
  using Store = detail::ModelStore<Prior, likelihood_type>;
  using Saved = detail::SavedModels<Prior, likelihood_type>;

  explicit ModelArray(Store store) : store_{std::move(store)} {}

  static ModelArray from_fields(Prior prior, likelihood_type likelihood, const Saved& models) {
    ModelArray array{Store{std::move(prior), std::move(likelihood), true}};
    models.restore(array.store_);
    Saved::require_consistent(array.store_);
    return array;
  }

  [[nodiscard]] const Store& store() const {
    mark_.require_unmoved(name);
    return store_;
  }

  template <std::integral Key>
  [[nodiscard]] Status check_key(Key key) const {
    if (detail::is_count(key) && static_cast<std::uint64_t>(key) < size()) [[likely]] {
      return {};
    }
    return {key, "it must be from 0 to below the number of models, {}", size()};
  }

  template <std::integral Key>
  [[nodiscard, gnu::always_inline]] std::size_t place_of(Key key) const {
    check_key(key).in("the key").require(name);
    return static_cast<std::size_t>(key);
  }

  template <Number W>
  static Wide checked(Weight<W> weight) {
    return detail::require_nonnegative<Wide>(L::name, "weight", weight.value);
  }

  template <std::invocable<Store&> Change>
  void change_copy(Change change) {
    Store copy = store();
    change(copy);
    store_ = std::move(copy);
  }

  template <bool IsLog, class Data, class Out>
  void score(Data& data, Out& out) const {
    detail::check_size("the size of the output", std::ranges::ssize(out), std::ssize(*this))
        .require(name);
    if constexpr (detail::ArrayLike<Out> && std::same_as<detail::Element<Out>, Wide>) {
      if (detail::is_array(out)) {
        detail::score_models<IsLog>(store_, data, detail::as_span(out));
        return;
      }
    }
    std::vector<Wide> own(size());
    detail::score_models<IsLog>(store_, data, own);
    std::ranges::transform(own, std::ranges::begin(out), [](Wide x) -> detail::Element<Out> {
      return static_cast<detail::Element<Out>>(x);
    });
  }

  template <class T, class Weights>
  [[nodiscard, gnu::noinline]] std::size_t key_by_logs(const T& x, const Weights& weights,
                                                       double uniform) const {
    std::vector<Wide> logs(size());
    detail::score_models<true>(store_, x, logs);
    return detail::draw_index_by_logs(name, std::span(logs), std::ranges::begin(weights), uniform);
  }

  Store store_;
  detail::MoveMark mark_;
};

template <class Prior, class L>
  requires(!ConjugateTo<Prior, L>)
class ModelArray<Prior, L> {
 public:
  template <class Same = L>
  ModelArray(const Prior&, const Same&, std::size_t = 0)
      CONJUGATE_DETAIL_REFUSED(CONJUGATE_DETAIL_NOT_CONJUGATE);
};

template <class Prior, class L, Number Count = int>
ModelArray(Prior, const L&, Count = 0) -> ModelArray<Prior, L>;

namespace detail {

struct ModelArrayAccess {
  /// An array from which nothing is ever removed.
  template <class Prior, Likelihood L>
  static ModelArray<Prior, L> growing(const Prior& prior, const L& likelihood) {
    using Array = ModelArray<Prior, L>;
    return Array{typename Array::Store{prior, static_cast<Fitted<Prior, L>>(likelihood), false}};
  }

  template <class Array>
  static Array without_models(const Array& like) {
    return Array{typename Array::Store{like.prior(), like.likelihood(), true}};
  }

  template <class Array>
  static auto store(Array& array) noexcept -> decltype((array.store_)) {
    return array.store_;
  }
};

}  // namespace detail
}  // namespace conjugate

/// \file
/// A classifier with a model for each class, and a Dirichlet on the classes. Nothing is estimated:
///
///     P(class k | row) ∝ (αₖ + nₖ) × the predictive density of the row under class k
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/model_array.hpp>
#include <conjugate/detail/numerics/special/marginal_likelihood.hpp>
#include <conjugate/distributions/detail/mixture/mixture_weights.hpp>
#include <conjugate/distributions/discrete/categorical.hpp>
#include <conjugate/distributions/multivariate/dirichlet.hpp>

namespace conjugate {

/// The classes have the labels 0, 1 and so on. A row is one observation of any likelihood: with
/// `likelihood::Independent` its columns may be mixed or missing. A member that throws changes
/// nothing.
template <class Prior, Likelihood L>
  requires detail::HasEvidence<Prior, L>
class NaiveBayes {
 public:
  static constexpr std::string_view name = "NaiveBayes";
  using real_type = detail::RealOf<Prior>;
  using models_type = ModelArray<Prior, L>;

  /// Every class starts from `prior`.
  template <std::floating_point P>
  NaiveBayes(const Dirichlet<P>& classes, Prior prior, const L& likelihood)
      : classes_{classes}, models_{std::move(prior), likelihood, classes.size()} {}

  /// A `Weight` may follow the row.
  template <std::integral Label, ObservationOf<L> Row, Number... W>
  void observe(Label label, const Row& row, Weight<W>... weight) {
    models_.observe(checked(label), row, weight...);
  }

  template <class Label, std::ranges::input_range Rows>
    requires(!ObservationOf<Rows, L>)
  void observe(const Label&, const Rows&) CONJUGATE_DETAIL_REFUSED_CALL(
      "observe takes one row: pass several to observe_each, or a document's words as SparseCounts");

  /// Row i has the label `labels[i]`.
  template <NumberRange Labels, DataOf<L> Rows>
    requires std::integral<detail::Element<Labels>>
  void observe_each(Labels&& labels, Rows&& rows) {
    models_.observe_each(labels, rows);
  }

  template <std::integral Label, ObservationOf<L> Row, Number... W>
    requires Removable<L>
  void forget(Label label, const Row& row, Weight<W>... weight) {
    models_.forget(checked(label), row, weight...);
  }

  /// Multiplies the weight of every row so far by a factor from 0 to 1.
  template <Number T>
    requires Weighable<L>
  void decay(T factor) {
    models_.decay(factor);
  }

  /// Adds the rows of a classifier with the same priors.
  void merge(const NaiveBayes& other) {
    detail::refuse_if(classes_ != other.classes_, name,
                      "classifiers with different priors on the classes cannot be merged");
    models_.merge(other.models_);
  }

  /// The distribution of the row's label.
  template <ObservationOf<L> Row>
  [[nodiscard]] Categorical<real_type> predict(const Row& row) const {
    return Categorical<real_type>::from_weights(shares(row).values);
  }

  /// The log of each label's probability, also where that underflows.
  template <ObservationOf<L> Row>
  [[nodiscard]] std::vector<real_type> log_probabilities(const Row& row) const {
    return shares(row).logs;
  }

  /// The log density of a row whose label is not known.
  template <ObservationOf<L> Row>
  [[nodiscard]] real_type log_predictive(const Row& row) const {
    return static_cast<real_type>(detail::log_sum(log_joint(row)).value());
  }

  /// The log marginal likelihood of the labels and the rows together.
  [[nodiscard]] real_type log_evidence() const {
    std::vector<detail::PolyaCell<Wide>> cells;
    detail::LogProduct<Wide> product;
    for (std::size_t k = 0; k < size(); ++k) {
      cells.push_back({alpha(k), models_.count(k)});
      product += models_.log_evidence(k);
    }
    product += detail::log_polya(cells).value();
    return static_cast<real_type>(product.value().high);
  }

  /// The number of classes.
  [[nodiscard]] std::size_t size() const { return models_.size(); }

  /// Of the classes' shares.
  [[nodiscard]] Dirichlet<real_type> class_posterior() const {
    std::vector<Wide> counts(size());
    for (std::size_t k = 0; k < size(); ++k) {
      counts[k] = alpha(k) + models_.count(k);
    }
    return Dirichlet<real_type>{counts};
  }

  /// The model of each class.
  [[nodiscard]] const models_type& models() const& noexcept { return models_; }
  [[nodiscard]] models_type models() const&& { return models_; }

  [[nodiscard]] Fields<Field<"classes", Dirichlet<detail::Wide<real_type>>>,
                       Field<"models", models_type>>
  fields() const {
    return {classes_, models_};
  }

 private:
  friend detail::Restorer;
  using Wide = detail::Wide<real_type>;

  NaiveBayes(Dirichlet<Wide> classes, models_type models)
      : classes_{std::move(classes)}, models_{std::move(models)} {
    detail::require_saved(std::ssize(models_) == classes_.size(), "models",
                          "be as many as the classes");
  }

  template <std::integral Label>
  [[nodiscard]] std::size_t checked(Label label) const {
    return static_cast<std::size_t>(
        detail::require_index(name, label, std::ssize(models_), "the label"));
  }

  [[nodiscard]] Wide alpha(std::size_t k) const {
    return classes_.alpha()[static_cast<std::int64_t>(k)];
  }

  /// log P(label, row), for each label.
  template <class Row>
  [[nodiscard]] std::vector<Wide> log_joint(const Row& row) const {
    const auto refuse = [](const Row& /*table*/) -> void {
      detail::refuse(name, "a prediction is for one row, but the table has several, or none");
    };
    detail::one_or_many(models_.likelihood(), row, [](const auto& /*x*/) -> void {}, refuse);
    std::vector<Wide> logs(size());
    models_.log_predictive(row, logs);
    Wide total = classes_.concentration();
    for (std::size_t k = 0; k < size(); ++k) {
      total += models_.count(k);
    }
    for (std::size_t k = 0; k < size(); ++k) {
      logs[k] += detail::log_ratio(alpha(k) + models_.count(k), total);
    }
    return logs;
  }

  template <class Row>
  [[nodiscard]] detail::Shares<real_type> shares(const Row& row) const {
    const std::vector<Wide> logs = log_joint(row);
    detail::refuse_if(std::ranges::none_of(logs, detail::is_finite<Wide>), name,
                      "the row is impossible under every class");
    return detail::Shares<real_type>::from_logs(name, "the log density under class", logs);
  }

  Dirichlet<Wide> classes_;
  models_type models_;
};

}  // namespace conjugate

/// \file
/// The posterior of a network's parameters: an independent Dirichlet for each row of each table.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/special/marginal_likelihood.hpp>
#include <conjugate/distributions/multivariate/dirichlet.hpp>
#include <conjugate/network/detail/counts.hpp>
#include <conjugate/network/priors.hpp>

namespace conjugate::network {

/// The prior and the counts are kept apart, so batches and shards give the posterior of all their
/// rows, even if a later one brings a new state. A member that throws changes nothing.
template <DirichletRule Prior>
class Posterior {
 public:
  static constexpr std::string_view name = "NetworkPosterior";
  using prior_type = Prior;

  /// Before any data.
  Posterior(const Prior& prior, const Dag& dag) : Posterior{prior, no_counts(prior, dag)} {}

  /// From counts that are already tabulated.
  Posterior(Prior prior, std::vector<FamilyCounts> families)
      : prior_{std::move(prior)}, counts_{std::move(families)} {
    if constexpr (std::same_as<Prior, BDe>) {
      for (std::size_t i = 0; i < layout().size(); ++i) {
        const FamilyCounts& family = counts_.families()[i];
        if (!family.is_declared || family.states != prior_.expert().states(family.variable)) {
          detail::refuse(context, "the states of ", detail::in_quotes(family.variable),
                         " must be declared as the expert's are");
        }
        expert_alpha_.push_back(
            detail::pseudo_counts(prior_, layout().variables.at(layout().family(i))));
      }
    }
  }

  /// Counts more rows. The table may have further columns, in any order.
  void observe(const Table& table) { counts_.add(table); }

  /// Adds the data of a posterior with the same graph and prior, which is counted once.
  void merge(const Posterior& other) {
    detail::refuse_if(!(prior_ == other.prior_) || dag() != other.dag(), context,
                      "posteriors with different priors or graphs cannot be merged");
    counts_.merge(other.counts_);
  }

  /// The posterior of one row of a variable's table, in the order of `states(variable)`.
  template <std::floating_point Real = double>
  [[nodiscard]] Dirichlet<Real> row(std::string_view variable, const Evidence& parents = {}) const {
    const std::size_t i = index(variable);
    if (width(i) < 2) {
      detail::refuse(context, "a Dirichlet needs two states, and ", detail::in_quotes(variable),
                     " has ", width(i), ": declare its states");
    }
    return Dirichlet<Real>{alpha(i, layout().row_start(context, i, parents))};
  }

  /// The marginal posterior of one probability: that of `state`, given the states of all the
  /// parents.
  template <std::floating_point Real = double>
  [[nodiscard]] Beta<Real> marginal(std::string_view variable, std::string_view state,
                                    const Evidence& parents = {}) const {
    const std::size_t code = layout().states[index(variable)].state(context, variable, state);
    return row<Real>(variable, parents).marginal(code);
  }

  /// The posterior predictive of the next row: the network of posterior means.
  [[nodiscard]] Network predictive() const {
    std::vector<Node> nodes;
    for (std::size_t i = 0; i < layout().size(); ++i) {
      const FamilyCounts& family = families()[i];
      std::vector<double> means;
      means.reserve(family.counts.size());
      for (std::size_t start = 0; start < family.counts.size(); start += width(i)) {
        const std::vector<double> own = alpha(i, start);
        const double total = detail::compensated_sum<double>(own).high;
        for (const double part : own) {
          means.push_back(part / total);
        }
      }
      nodes.push_back({family.variable, family.states, family.parents, std::move(means)});
    }
    return Network{std::move(nodes)};
  }

  /// The log marginal likelihood of the rows so far.
  [[nodiscard]] double log_evidence() const { return log_evidence_since(nullptr); }

  /// The log marginal likelihood of further rows. The prior covers any new states that they bring.
  [[nodiscard]] double log_predictive(const Table& table) const {
    const detail::NetworkCounts<> before = counts_.with_states_of(table);
    Posterior after = *this;
    after.observe(table);
    return after.log_evidence_since(&before);
  }

  /// The number of rows so far.
  [[nodiscard]] std::int64_t count() const noexcept { return counts_.rows(); }
  [[nodiscard]] const Prior& prior() const& noexcept { return prior_; }
  [[nodiscard]] Prior prior() const&& { return prior(); }
  [[nodiscard]] Dag dag() const { return layout().dag(); }
  [[nodiscard]] std::vector<std::string> states(std::string_view variable) const {
    return families()[index(variable)].states;
  }
  [[nodiscard]] const std::vector<FamilyCounts>& families() const& { return counts_.families(); }
  [[nodiscard]] std::vector<FamilyCounts> families() const&& { return families(); }
  [[nodiscard]] Fields<Field<"prior", Prior>, Field<"families", std::vector<FamilyCounts>>> fields()
      const {
    return {prior_, families()};
  }

 private:
  friend detail::Access;

  static constexpr std::string_view context = detail::NetworkCounts<>::context;

  static std::vector<FamilyCounts> no_counts([[maybe_unused]] const Prior& prior, const Dag& dag) {
    std::vector<FamilyCounts> families;
    for (const std::string& variable : dag.variables()) {
      families.push_back({variable, {}, false, dag.parents(variable), {}});
      if constexpr (std::same_as<Prior, BDe>) {
        families.back().states = prior.expert().states(variable);
        families.back().is_declared = true;
      }
    }
    const detail::Layout<> shape = detail::layout_of(context, families);
    for (std::size_t i = 0; i < families.size(); ++i) {
      families[i].counts.resize(shape.cells(i));
    }
    return families;
  }

  [[nodiscard]] const detail::Layout<>& layout() const { return counts_.layout(); }
  [[nodiscard]] std::size_t width(std::size_t i) const { return layout().states[i].size(); }
  [[nodiscard]] std::size_t index(std::string_view variable) const {
    return layout().variables.variable(context, variable);
  }

  [[nodiscard]] double pseudo_count(std::size_t i, [[maybe_unused]] std::size_t cell) const {
    const FamilyCounts& family = families()[i];
    double alpha = 0;
    if constexpr (std::same_as<Prior, BDe>) {
      alpha = expert_alpha_[i][cell];
    } else {
      alpha = detail::pseudo_count(prior_, static_cast<double>(family.counts.size()));
    }
    return detail::require_pseudo_count(context, family.variable, alpha);
  }

  /// Pseudo-counts plus counts, for the row that starts at a cell.
  [[nodiscard]] std::vector<double> alpha(std::size_t i, std::size_t start) const {
    std::vector<double> row(width(i));
    for (std::size_t k = 0; k < row.size(); ++k) {
      row[k] = pseudo_count(i, start + k) + static_cast<double>(families()[i].counts[start + k]);
    }
    return row;
  }

  /// The same for every cell of every table.
  [[nodiscard]] std::vector<std::vector<double>> alphas() const {
    std::vector<std::vector<double>> tables(layout().size());
    for (std::size_t i = 0; i < tables.size(); ++i) {
      for (const std::int64_t count : families()[i].counts) {
        tables[i].push_back(pseudo_count(i, tables[i].size()) + static_cast<double>(count));
      }
    }
    return tables;
  }

  /// A product of Dirichlet-multinomials, one for each row of each table. The counts `before` are
  /// taken as part of the prior.
  template <std::floating_point Real = double>
  [[nodiscard]] Real log_evidence_since(const detail::NetworkCounts<>* before) const {
    using Sum = detail::DoubleDouble<Real>;
    Sum sum;
    std::vector<detail::PolyaCell<Real>> row;
    for (std::size_t i = 0; i < layout().size(); ++i) {
      const std::vector<std::int64_t>& counts = families()[i].counts;
      for (std::size_t cell = 0; cell < counts.size(); ++cell) {
        const std::int64_t old = before != nullptr ? before->families()[i].counts[cell] : 0;
        row.push_back({Sum::sum(pseudo_count(i, cell), static_cast<double>(old)),
                       static_cast<double>(counts[cell] - old)});
        if (row.size() == width(i)) {
          sum += width(i) > 1 ? detail::log_polya(row) : Sum{};
          row.clear();
        }
      }
    }
    return sum.value();
  }

  Prior prior_;
  detail::NetworkCounts<> counts_;
  std::vector<std::vector<double>> expert_alpha_;
};

}  // namespace conjugate::network

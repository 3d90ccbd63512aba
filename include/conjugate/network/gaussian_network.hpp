/// \file
/// A Gaussian network with known parameters: each variable is a linear regression on its parents.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/distributions/multivariate/multivariate_normal.hpp>
#include <conjugate/network/real_table.hpp>

namespace conjugate::network {

/// variable ~ Normal(intercept + Σ coefficient × parent, variance). A variable with no parents may
/// have a variance of 0, as an intervention leaves it.
struct GaussianNode {
  static constexpr std::string_view name = "GaussianNode";

  std::string variable;
  double intercept = 0;
  std::vector<std::string> parents = {};
  std::vector<double> coefficients = {};
  double variance = 1;

  [[nodiscard]] Fields<Field<"variable", std::string>, Field<"intercept", double>,
                       Field<"parents", std::vector<std::string>>,
                       Field<"coefficients", std::vector<double>>, Field<"variance", double>>
  fields() const {
    return {variable, intercept, parents, coefficients, variance};
  }
};

template <std::floating_point Real = double>
class BasicGaussianNetwork {
 public:
  static constexpr std::string_view name = "GaussianNetwork";

  /// The nodes may come in any order.
  explicit BasicGaussianNetwork(std::vector<GaussianNode> nodes)
      : nodes_{std::move(nodes)},
        variables_{name, "variable", detail::collect(nodes_, [](const auto& node) -> std::string {
                     return node.variable;
                   })} {
    for (const GaussianNode& node : nodes_) {
      const std::string context = "GaussianNetwork: " + detail::in_quotes(node.variable);
      parents_.push_back(
          variables_.variables(context, detail::Names<>{context, "parent", node.parents}.list()));
      detail::check_size("the number of coefficients", std::ssize(node.coefficients),
                         std::ssize(node.parents))
          .require(context);
      check_finite(node.intercept).in("the intercept").require(context);
      for (const double coefficient : node.coefficients) {
        check_finite(coefficient).in("a coefficient").require(context);
      }
      const bool is_set = node.variance == 0 && node.parents.empty();
      detail::refuse_if(!detail::is_finite(node.variance) || (node.variance < 1e-150 && !is_set) ||
                            node.variance > 1e150,
                        context, "the variance", node.variance,
                        "it must be from 1e-150 to 1e150, or 0 with no parents");
    }
    detail::require_no_cycle(name, variables_, detail::find_cycle(parents_));
  }

  explicit BasicGaussianNetwork(std::initializer_list<GaussianNode> nodes)
      : BasicGaussianNetwork(std::vector<GaussianNode>(nodes)) {}

  [[nodiscard]] const std::vector<GaussianNode>& nodes() const& noexcept { return nodes_; }
  [[nodiscard]] std::vector<GaussianNode> nodes() const&& { return nodes_; }
  [[nodiscard]] Fields<Field<"nodes", std::vector<GaussianNode>>> fields() const {
    return {nodes_};
  }

  /// The number of variables.
  [[nodiscard]] std::int64_t size() const noexcept { return std::ssize(nodes_); }
  [[nodiscard]] std::vector<std::string> variables() const { return variables_.list(); }
  [[nodiscard]] Dag dag() const {
    return detail::named_graph(variables_.list(), variables_, parents_);
  }

  /// The distribution of a variable that is neither observed nor set, given the evidence.
  [[nodiscard]] Normal<Real> query(std::string_view variable,
                                   const BasicValues<Real>& evidence = {}) const {
    return joint({variable}, evidence).marginal(0);
  }

  /// The same for several together. Each node is an equation of a weighted least-squares problem in
  /// the unobserved variables, whose last block is the precision of those asked for.
  template <detail::TextRange Range = std::initializer_list<detail::NameView>>
  [[nodiscard]] MultivariateNormal<Real> joint(Range&& variables,
                                               const BasicValues<Real>& evidence = {}) const {
    const detail::Indices wanted =
        variables_.variables(name, detail::Names<>{name, "variable", variables}.list());
    detail::refuse_if(wanted.empty(), name, "a query needs at least one variable");
    const std::vector<std::optional<Real>> known = known_values(evidence);
    const detail::Indices relevant = relevant_to(wanted, known);

    // Children come before their parents, which causes the least fill-in.
    std::vector<std::int64_t> columns(nodes_.size());
    std::int64_t unknowns = 0;
    for (const std::size_t i : relevant) {
      columns[i] = known[i] || detail::contains(wanted, i) ? 0 : unknowns++;
    }
    for (const std::size_t i : wanted) {
      columns[i] = unknowns++;
    }
    detail::require_at_most(name, "the number of unobserved variables in the query",
                            static_cast<double>(unknowns), detail::max_searched_variables);

    detail::UpdatableLdlt<Real, Eigen::Dynamic> factor{unknowns + 1};
    for (const std::size_t i : relevant) {
      if (nodes_[i].variance > 0) {
        auto row = equation(i, known, columns, unknowns);
        factor.add(row, 1 / detail::DoubleDouble<Real>{nodes_[i].variance});
      }
    }
    const std::int64_t first = unknowns - std::ssize(wanted);
    const detail::PositiveDefinite<Real, Eigen::Dynamic> precision{factor, first,
                                                                   std::ssize(wanted)};
    detail::refuse_if(!precision.is_regular(), name,
                      "a variance in the query is too great to hold");
    return {factor.coefficients(unknowns, unknowns).high.segment(first, std::ssize(wanted)).eval(),
            precision.inverse()};
  }

  /// Pearl's do-operator: each of these variables loses its parents, and is set to its value.
  [[nodiscard]] BasicGaussianNetwork intervene(const BasicValues<Real>& settings) const {
    std::vector<GaussianNode> changed = nodes_;
    for (const auto& [variable, value] : settings) {
      changed[variables_.variable(name, variable)] = {variable, value, {}, {}, 0};
    }
    return BasicGaussianNetwork{std::move(changed)};
  }

  /// The log density of a table's rows, given the variables that are set.
  [[nodiscard]] Real log_likelihood(const BasicRealTable<Real>& table) const {
    const auto rows = table.matrix(variables());
    detail::LogProduct<Real> sum;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].variance > 0) {
        const Normal<Real> noise{0, Variance{nodes_[i].variance}};
        for (const Real residual :
             (rows.col(static_cast<std::ptrdiff_t>(i)) - means(i, rows)).eval()) {
          sum += noise.log_pdf(residual);
        }
      }
    }
    return sum.value().high;
  }

  /// Independent rows.
  template <RandomGenerator Generator, std::integral Count>
  [[nodiscard]] BasicRealTable<Real> sample(Generator& generator, Count rows) const {
    const std::int64_t count = detail::require_count(name, "the number of rows", rows);
    detail::require_table_size(name, static_cast<double>(count), nodes_.size());
    detail::Matrix<Real> draws = detail::Matrix<Real>::Zero(count, size());
    detail::Variates source{generator};
    for (const std::size_t i : detail::topological_order(parents_)) {
      draws.col(static_cast<std::ptrdiff_t>(i)) =
          means(i, draws) + std::sqrt(nodes_[i].variance) *
                                detail::normal_variates<Real, Eigen::Dynamic>(source, count);
    }
    return {variables_.list(), draws};
  }

 private:
  /// For each row, the mean of a variable given its parents.
  template <class Rows>
  [[nodiscard]] detail::Vector<Real> means(std::size_t i, const Rows& rows) const {
    detail::Vector<Real> sum = detail::Vector<Real>::Constant(rows.rows(), nodes_[i].intercept);
    for (std::size_t k = 0; k < parents_[i].size(); ++k) {
      sum += nodes_[i].coefficients[k] * rows.col(static_cast<std::ptrdiff_t>(parents_[i][k]));
    }
    return sum;
  }

  /// Of the variables that are observed or set.
  [[nodiscard]] std::vector<std::optional<Real>> known_values(
      const BasicValues<Real>& evidence) const {
    auto known = detail::collect(nodes_, [](const GaussianNode& node) -> std::optional<Real> {
      return node.variance == 0 ? std::optional<Real>{node.intercept} : std::nullopt;
    });
    for (const auto& [variable, value] : evidence) {
      std::optional<Real>& own = known[variables_.variable(name, variable)];
      if (own.value_or(value) != value) {
        detail::refuse(name, "the evidence is impossible: ", detail::in_quotes(variable),
                       " is set to another value");
      }
      own = value;
    }
    return known;
  }

  /// The ancestral set of a query, children first. Other variables are barren.
  [[nodiscard]] detail::Indices relevant_to(detail::Indices wanted,
                                            const std::vector<std::optional<Real>>& known) const {
    for (std::size_t i = 0; i < known.size(); ++i) {
      if (known[i]) {
        if (detail::contains(wanted, i)) {
          detail::refuse(name, detail::in_quotes(variables_[i]),
                         " is observed or set, so it has no density to ask for");
        }
        wanted.push_back(i);
      }
    }
    const std::vector<bool> is_relevant = detail::ancestral_set(parents_, wanted);
    detail::Indices order = detail::topological_order(parents_);
    std::erase_if(order, [&](std::size_t i) -> bool { return !is_relevant[i]; });
    return {order.rbegin(), order.rend()};
  }

  /// variable − Σ coefficient × parent = intercept, with the known terms on the right.
  [[nodiscard]] detail::DoubleDoubleVector<Real, Eigen::Dynamic> equation(
      std::size_t i, const std::vector<std::optional<Real>>& known,
      const std::vector<std::int64_t>& columns, std::int64_t unknowns) const {
    detail::DoubleDoubleVector<Real, Eigen::Dynamic> row{unknowns + 1};
    detail::DoubleDouble<Real> right = nodes_[i].intercept;
    const auto add_term = [&](std::size_t variable, Real coefficient) -> void {
      if (const std::optional<Real> value = known[variable]) {
        right += detail::DoubleDouble<Real>::product(-coefficient, *value);
      } else {
        row.set(columns[variable], coefficient);
      }
    };
    add_term(i, 1);
    for (std::size_t k = 0; k < parents_[i].size(); ++k) {
      add_term(parents_[i][k], -nodes_[i].coefficients[k]);
    }
    row.set(unknowns, right.normalized());
    return row;
  }

  std::vector<GaussianNode> nodes_;
  detail::Names<> variables_;
  detail::Graph parents_;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using GaussianNetwork = BasicGaussianNetwork<>;

}  // namespace conjugate::network

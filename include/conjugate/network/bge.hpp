/// \file
/// The BGe prior of Gaussian networks (Geiger and Heckerman 2002; Kuipers, Moffa and Heckerman
/// 2014). All d variables together have the prior
///     NormalInverseWishart(location, kappa, InverseWishart(dof, scale × I)),
/// and each variable of a graph takes the regression on its parents that this implies. So Markov
/// equivalent graphs get the same marginal likelihood.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <conjugate/detail/numerics/special/dirichlet.hpp>
#include <conjugate/network/real_table.hpp>

namespace conjugate::network {

/// The defaults are bnlearn's.
template <std::floating_point Real = double>
struct BasicBGe {
  static constexpr std::string_view name = "BGe";
  using real_type = Real;

  Real kappa = 1;                   ///< α_μ, the number of rows that the location is worth
  std::optional<Real> dof = {};     ///< α_w, by default d + 2
  std::optional<Real> scale = {};   ///< t, by default α_μ (α_w − d − 1)/(α_μ + 1)
  BasicValues<Real> location = {};  ///< ν. A variable that is not named gets its sample mean.

  [[nodiscard]] Fields<Field<"kappa", Real>, Field<"dof", std::optional<Real>>,
                       Field<"scale", std::optional<Real>>, Field<"location", BasicValues<Real>>>
  fields() const {
    return {kappa, dof, scale, location};
  }
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using BGe = BasicBGe<>;

namespace detail {

/// The hyperparameters, checked and with every default filled in.
template <std::floating_point Real>
struct Hyperparameters {
  Real kappa;
  Real dof;
  Real scale;
  std::vector<Real> location;  // in the order of the variables

  /// The table may be absent if the prior names every location.
  Hyperparameters(const BasicBGe<Real>& prior, const Names<>& variables,
                  const BasicRealTable<Real>* table)
      : kappa{require_positive<Real>(BGe::name, "kappa", prior.kappa)},
        dof{require_finite<Real>(BGe::name, "dof",
                                 prior.dof.value_or(static_cast<Real>(variables.size() + 2)))},
        scale{prior.scale.value_or(kappa * (dof - static_cast<Real>(variables.size()) - 1) /
                                   (kappa + 1))} {
    refuse_if(dof <= static_cast<Real>(variables.size()) + (prior.scale ? -1 : 1), BGe::name, "dof",
              dof, "it must be over d + 1 for d variables, or with a scale over d - 1");
    require_positive<Real>(BGe::name, "scale", scale);
    std::vector<std::optional<Real>> given(variables.size());
    for (const auto& [variable, value] : prior.location) {
      given[variables.variable(BGe::name, variable)] = value;
    }
    for (const std::optional<Real> value : given) {
      const std::string& variable = variables[location.size()];
      if (!value && (table == nullptr || table->size() == 0)) {
        refuse(BGe::name, "with no rows to take its mean from, ", in_quotes(variable),
               " needs a location");
      }
      location.push_back(value ? *value : mean_of(table->column(variable)));
    }
  }

  [[nodiscard]] BasicBGe<Real> as_prior(const Names<>& variables) const {
    return {kappa, dof, scale, BasicValues<Real>::from_fields(variables.list(), location)};
  }

 private:
  template <class Column>
  static Real mean_of(const Column& column) {
    return (compensated_sum<Real>(column) / static_cast<Real>(column.size())).value();
  }
};

/// The default scale suits columns whose spread is about 1 or more. Beside a far smaller one it
/// would hide the data, and shrink every coefficient.
template <std::floating_point Real>
void require_default_scale_suits(std::string_view context, const BasicBGe<Real>& prior, Real scale,
                                 const BasicRealTable<Real>& table, const Names<>& variables) {
  for (std::size_t i = 0; !prior.scale && table.size() >= 10 && i < variables.size(); ++i) {
    const auto column = table.column(variables[i]);
    const Real squares = (column.array() - column.mean()).square().sum();
    if (squares < scale * std::min<Real>(static_cast<Real>(table.size()) / 10, 20) &&
        column.minCoeff() < column.maxCoeff()) {
      refuse(context, "the squared deviations of ", in_quotes(variables[i]), " add up to ",
             to_text(static_cast<float>(squares)),
             ", too little beside the default scale of BGe: use table.standardized(), or give a "
             "scale");
    }
  }
}

}  // namespace detail
}  // namespace conjugate::network

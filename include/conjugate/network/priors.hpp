/// \file
/// Bayesian Dirichlet priors: rules that give each cell of each table its pseudo-count.
#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/network/network.hpp>

namespace conjugate::network {

/// An equivalent sample size, spread evenly over the cells of each table (Buntine 1991). Markov
/// equivalent graphs get the same marginal likelihood.
class BDeu {
 public:
  static constexpr std::string_view name = "BDeu";

  template <Number T>
  constexpr explicit BDeu(T equivalent_sample_size)
      : size_{detail::require_shape<double>(name, "the equivalent sample size",
                                            equivalent_sample_size)} {}

  [[nodiscard]] constexpr double equivalent_sample_size() const noexcept { return size_; }
  [[nodiscard]] constexpr Fields<Field<"equivalent_sample_size", double>> fields() const {
    return {size_};
  }

 private:
  double size_;
};

/// A pseudo-count of 1 in every cell (Cooper and Herskovits 1992).
struct K2 {
  static constexpr std::string_view name = "K2";
  [[nodiscard]] static constexpr Fields<> fields() { return {}; }
};

/// An equivalent sample size, spread by the joint distribution of an expert's prior network
/// (Heckerman, Geiger and Chickering 1995). It serves any graph on that network's variables, and
/// declares their states.
template <class = void>
class BasicBDe {
 public:
  static constexpr std::string_view name = "BDe";

  /// `uniform_share` of the sample is spread evenly instead. A network that rules anything out
  /// needs some, since a pseudo-count of 0 is improper.
  template <Number Size, Number Share = double>
  BasicBDe(Network expert, Size equivalent_sample_size, Share uniform_share = 0)
      : expert_{std::move(expert)},
        size_{detail::require_shape<double>(name, "the equivalent sample size",
                                            equivalent_sample_size)},
        share_{detail::require_probability<double>(name, "the uniform share", uniform_share)} {
    for (const Node& node : expert_.nodes()) {
      if (share_ == 0 && detail::contains(node.probabilities, 0.0)) {
        detail::refuse(name, "the table of ", detail::in_quotes(node.variable),
                       " holds a 0, which would be improper: give a uniform share, as in "
                       "BDe{expert, 10, 0.01}");
      }
    }
  }

  [[nodiscard]] const Network& expert() const& noexcept { return expert_; }
  [[nodiscard]] Network expert() const&& { return expert(); }
  [[nodiscard]] double equivalent_sample_size() const noexcept { return size_; }
  [[nodiscard]] double uniform_share() const noexcept { return share_; }
  [[nodiscard]] Fields<Field<"expert", Network>, Field<"equivalent_sample_size", double>,
                       Field<"uniform_share", double>>
  fields() const {
    return {expert_, size_, share_};
  }

 private:
  Network expert_;
  double size_;
  double share_;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using BDe = BasicBDe<>;

/// Any of the three priors.
template <class Prior>
concept DirichletRule =
    std::same_as<Prior, BDeu> || std::same_as<Prior, K2> || std::same_as<Prior, BDe>;

namespace detail {

/// The rules that give each row a symmetric Dirichlet.
template <class Prior>
concept SymmetricRule = DirichletRule<Prior> && !std::same_as<Prior, BDe>;

inline constexpr double min_pseudo_count = 1e-300;

inline double pseudo_count(BDeu prior, double cells) noexcept {
  return prior.equivalent_sample_size() / cells;
}

inline double pseudo_count(K2 /*prior*/, double /*cells*/) noexcept { return 1; }

template <class = void>
double require_pseudo_count(std::string_view context, std::string_view variable, double alpha) {
  if (alpha < min_pseudo_count) {
    refuse(context, "a pseudo-count of ", in_quotes(variable), " is below the limit of 1e-300");
  }
  return alpha;
}

/// One for each configuration of the variables, of which the last varies fastest.
template <class = void>
std::vector<double> pseudo_counts(const BDe& prior, const std::vector<std::string>& variables) {
  const Layout<>& layout = Access::layout(prior.expert());
  const Indices indices = layout.variables.variables(BDe::name, variables);
  const std::vector<TinyProbability> joint =
      Inference<>{layout, prior.expert().nodes(), {}, {}}.joint(indices);
  const double even = prior.uniform_share() / static_cast<double>(joint.size());
  return collect(joint, [&](TinyProbability mass) -> double {
    return prior.equivalent_sample_size() *
           ((1 - prior.uniform_share()) * mass.over(TinyProbability{1}) + even);
  });
}

}  // namespace detail
}  // namespace conjugate::network

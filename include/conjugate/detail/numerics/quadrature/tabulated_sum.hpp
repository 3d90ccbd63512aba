/// \file
/// Σ wⱼ f(a, xⱼ) for many positive x, at a cost for each a that does not grow with their number.
/// The function is analytic in log a and log x within π of the real line, as log(a + x) is, so
/// interpolation in each reaches the precision of `long double`.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <map>
#include <vector>

#include <conjugate/detail/numerics/quadrature/chebyshev.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
class TabulatedSum {
 public:
  using Function = Real (*)(Real a, Real x);

  /// `weights` maps each x to its w.
  template <class Map>
  TabulatedSum(Function f, const Map& weights) : f_{f} {
    std::vector<Term> octave;
    for (const auto& [x, weight] : weights) {
      if (!octave.empty() && x > 2 * octave.front().x) {
        add_octave(octave);
        octave.clear();
      }
      octave.push_back({x, weight});
    }
    add_octave(octave);
  }

  /// It tabulates each unit of log a when that is first needed.
  Real operator()(Real log_a) {
    const Real start = std::floor(log_a);
    const auto [cell, is_new] = cells_.try_emplace(static_cast<int>(start));
    if (is_new) {
      const auto sum = [this](Real log) -> Real {
        const Real a = std::exp(log);
        Real total = 0;
        for (const Term& term : terms_) {
          total += term.weight * f_(a, term.x);
        }
        return total;
      };
      cell->second = Series{Series::sample(sum, start, start + 1)};
    }
    return cell->second(log_a - start);
  }

 private:
  using Series = Chebyshev<Real>;
  using Values = typename Series::Values;

  struct Term {
    Real x;
    Real weight;
  };

  /// Many terms pass their weights to the Chebyshev points, by the barycentric formula.
  void add_octave(const std::vector<Term>& octave) {
    if (octave.size() <= Series::degree + 1) {
      terms_.insert(terms_.end(), octave.begin(), octave.end());
      return;
    }
    const Real first = octave.front().x;
    const Values nodes = Series::sample([](Real x) -> Real { return x; }, 0, std::log(Real{2}));
    Values weights{};
    for (const Term& term : octave) {
      const Real place = std::log(term.x / first);
      Values shares{};
      Real total = 0;
      for (std::size_t j = 0; j <= Series::degree; ++j) {
        const Real size = j % Series::degree == 0 ? 1 : 2;
        shares[j] =
            (j % 2 == 0 ? size : -size) / (place == nodes[j] ? Real{1e-30} : place - nodes[j]);
        total += shares[j];
      }
      for (std::size_t j = 0; j <= Series::degree; ++j) {
        weights[j] += term.weight / total * shares[j];
      }
    }
    for (std::size_t j = 0; j <= Series::degree; ++j) {
      terms_.push_back({first * std::exp(nodes[j]), weights[j]});
    }
  }

  Function f_;
  std::vector<Term> terms_;
  std::map<int, Series> cells_;
};

}  // namespace conjugate::detail

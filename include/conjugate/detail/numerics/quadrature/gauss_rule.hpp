/// \file
/// Gaussian quadrature for any measure, which is given as many weighted points. The Stieltjes
/// procedure finds its orthogonal polynomials, whose roots are the nodes (Gautschi, Orthogonal
/// Polynomials: Computation and Approximation, sections 2.2.3 and 3.1.1).
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

#include <boost/math/quadrature/gauss.hpp>

#include <conjugate/detail/numerics/boost_policy.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
struct WeightedPoint {
  Real place;
  Real weight;
};

/// Calls `visit(x, weight)` at the nodes of the Gauss–Legendre rule of an odd size, in order.
template <unsigned Size, std::floating_point Real, class Visit>
void for_each_legendre_node(Real from, Real to, Visit visit) {
  using Rule = boost::math::quadrature::gauss<Real, Size, BoostPolicy>;
  const Real half = (to - from) / 2;
  for (unsigned i = 0; i < Size; ++i) {
    const bool is_left = i < Size / 2;
    const unsigned k = is_left ? Size / 2 - i : i - Size / 2;
    visit(from + half * (is_left ? 1 - Rule::abscissa()[k] : 1 + Rule::abscissa()[k]),
          half * Rule::weights()[k]);
  }
}

/// A point of a measure, and what is known of the integrands near it.
template <std::floating_point Real>
struct Atom {
  Real place;
  Real weight;
  Real error_weight;  // the weight, times the size of the integrands
  Real resolution;    // they are as smooth as a normal cdf with this standard deviation
};

/// The recurrence bₖ pₖ₊₁ = (x − aₖ) pₖ − bₖ₋₁ pₖ₋₁ of the orthonormal polynomials of some atoms,
/// with their range mapped to [−1, 1].
template <std::floating_point Real>
class OrthogonalPolynomials {
 public:
  /// The atoms are in increasing order, and not all at one place.
  explicit OrthogonalPolynomials(std::span<const Atom<Real>> atoms)
      : atoms_{atoms},
        half_{(atoms.back().place - atoms.front().place) / 2},
        current_(atoms.size(), 1),
        previous_(atoms.size(), 0) {
    for (const Atom<Real>& atom : atoms) {
      mass_ += atom.weight;
      places_.push_back((atom.place - atoms.front().place) / half_ - 1);
      sharpness_ = std::max(sharpness_, half_ / atom.resolution);
    }
  }

  /// Adds a node, and returns the error of the rule, ∫ πₙ² f⁽²ⁿ⁾/(2n)! for the monic πₙ. For a
  /// normal cdf f of standard deviation σ, |f⁽²ⁿ⁾| is under √(2n)!/σ²ⁿ.
  Real extend() {
    Real a = 0;
    for (std::size_t i = 0; i < atoms_.size(); ++i) {
      a += atoms_[i].weight * places_[i] * current_[i] * current_[i];
    }
    a /= mass_;
    const Real last = b_.empty() ? 0 : b_.back();
    Real norm = 0;
    Real error_weight = 0;
    for (std::size_t i = 0; i < atoms_.size(); ++i) {
      const Real next = (places_[i] - a) * current_[i] - last * previous_[i];
      previous_[i] = current_[i];
      current_[i] = next;
      norm += atoms_[i].weight * next * next;
      error_weight += atoms_[i].error_weight * next * next;
    }
    const Real b = std::max(std::sqrt(norm / mass_), epsilon<Real>);
    for (Real& value : current_) {
      value /= b;
    }
    a_.push_back(a);
    b_.push_back(b);
    const auto order = static_cast<Real>(2 * a_.size());
    const Real factor = growth_ * sharpness_ * sharpness_ / std::sqrt(order * (order - 1));
    growth_ = factor * b * b;
    return error_weight * factor;
  }

  /// Appends the rule, unless rounding has spoilt it. A node's weight is 1/Σ pₖ².
  bool append_rule(std::vector<WeightedPoint<Real>>& rule) const {
    std::vector<WeightedPoint<Real>> nodes;
    Real total = 0;
    for (const Real x : roots()) {
      Real sum = 0;
      Real value = 1;
      Real behind = 0;
      for (std::size_t k = 0; k < a_.size(); ++k) {
        sum += value * value;
        const Real next = ((x - a_[k]) * value - behind) / b_[k];
        behind = b_[k] * value;
        value = next;
      }
      nodes.push_back({atoms_.front().place + half_ * (1 + x), mass_ / sum});
      total += 1 / sum;
    }
    if (is_nan(total) || magnitude(total - 1) > Real{1e-11}) {
      return false;
    }
    rule.insert(rule.end(), nodes.begin(), nodes.end());
    return true;
  }

 private:
  /// The eigenvalues of the tridiagonal matrix of the recurrence, by QR steps with Wilkinson's
  /// shift (Golub and Van Loan, Matrix Computations, section 8.3).
  [[nodiscard]] std::vector<Real> roots() const {
    std::vector<Real> diagonal = a_;
    std::vector<Real> beside = b_;
    for (std::size_t last = a_.size() - 1; last > 0; --last) {
      for (int step = 0; step < 30 && magnitude(beside[last - 1]) > epsilon<Real>; ++step) {
        const Real gap = (diagonal[last - 1] - diagonal[last]) / 2;
        const Real square = beside[last - 1] * beside[last - 1];
        Real x = diagonal[0] - diagonal[last] +
                 square / (gap + std::copysign(std::sqrt(gap * gap + square), gap));
        Real bulge = beside[0];
        for (std::size_t k = 0; k < last; ++k) {
          const Real length = std::sqrt(x * x + bulge * bulge);
          const Real cosine = length > 0 ? x / length : 1;
          const Real sine = length > 0 ? bulge / length : 0;
          if (k > 0) {
            beside[k - 1] = length;
          }
          const Real mixed = sine * (diagonal[k + 1] - diagonal[k]) + 2 * cosine * beside[k];
          diagonal[k] += sine * mixed;
          diagonal[k + 1] -= sine * mixed;
          x = beside[k] = cosine * mixed - beside[k];
          bulge = sine * beside[k + 1];
          beside[k + 1] *= cosine;
        }
      }
    }
    std::ranges::sort(diagonal);
    return diagonal;
  }

  std::span<const Atom<Real>> atoms_;
  Real half_;
  Real mass_ = 0;
  Real sharpness_ = 0;
  Real growth_ = 1;
  std::vector<Real> places_;
  std::vector<Real> current_;
  std::vector<Real> previous_;
  std::vector<Real> a_;
  std::vector<Real> b_;
};

/// Makes a tail of a probability count towards the error as if it were up to 1e10 times as heavy.
/// The rule then also integrates a function that is far greater there than elsewhere.
template <std::floating_point Real>
void emphasize_tails(std::vector<Atom<Real>>& atoms) {
  std::vector<Real> above(atoms.size() + 1);
  for (std::size_t i = atoms.size(); i-- > 0;) {
    above[i] = above[i + 1] + atoms[i].weight;
  }
  Real below = 0;
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    below += atoms[i].weight;
    const Real factor = Real{1e-3} / std::max(std::min(below, above[i]), Real{1e-13});
    atoms[i].error_weight = std::max(atoms[i].error_weight, factor * atoms[i].weight);
  }
}

/// Few points that integrate as the atoms do, both in increasing order. The range is halved until
/// a rule of at most 24 nodes is within `tolerance` on each part.
template <std::floating_point Real>
std::vector<WeightedPoint<Real>> gauss_rule(std::vector<Atom<Real>> atoms, Real tolerance) {
  std::erase_if(atoms, [&](const Atom<Real>& atom) -> bool {
    return !(atom.weight > 0) || atom.error_weight < Real{1e-9} * tolerance;
  });
  std::vector<WeightedPoint<Real>> rule;
  std::vector<std::span<const Atom<Real>>> pending{std::span<const Atom<Real>>(atoms)};
  while (!pending.empty()) {
    const std::span<const Atom<Real>> part = pending.back();
    pending.pop_back();
    const Real middle = part.empty() ? 0 : part[0].place + (part.back().place - part[0].place) / 2;
    if (part.size() <= 3 || middle <= part[0].place) {
      for (const Atom<Real>& atom : part) {
        rule.push_back({atom.place, atom.weight});
      }
      continue;
    }
    OrthogonalPolynomials<Real> polynomials{part};
    bool suffices = false;
    for (std::size_t size = 0; size < 24 && 3 * size < 2 * part.size() && !suffices; ++size) {
      suffices = polynomials.extend() <= tolerance;
    }
    if (!suffices || !polynomials.append_rule(rule)) {
      const auto split = std::partition_point(
          part.begin(), part.end(), [&](const Atom<Real>& x) -> bool { return x.place < middle; });
      pending.emplace_back(split, part.end());
      pending.emplace_back(part.begin(), split);
    }
  }
  return rule;
}

}  // namespace conjugate::detail

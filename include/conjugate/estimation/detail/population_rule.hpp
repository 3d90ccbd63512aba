/// \file
/// A finite set of populations that stands for the posterior of the hyperparameters.
///
/// Within a slice, a Gaussian rule puts the nodes close enough for neighbouring populations to
/// overlap. That would take ever more nodes as the populations narrow. So the narrow ones are cut
/// up by a partition of unity in u, of Gaussian windows, and all that falls in a window becomes one
/// component with the same mean and variance. Windows of δ times the scale on which the density
/// changes leave an error of the order of δ⁴.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <vector>

#include <conjugate/estimation/detail/hyperposterior.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
struct HyperNode {
  Real u;
  Real v;
  Real weight;
  Real variance = 0;  // of u, where a Gaussian slice is one node
};

/// How far apart the windows are at each u, which is also about their standard deviation.
template <std::floating_point Real>
class WindowSpacing {
 public:
  /// The δ for a feature that holds so much of the posterior.
  static Real fineness(Real mass, Real tolerance) noexcept {
    return std::min(std::sqrt(std::sqrt(500 * tolerance / mass)), Real{0.3});
  }

  WindowSpacing(const TabulatedDensity<Real>& density, Link link, Real tolerance)
      : weight_{std::exp(density.log_mass())}, tolerance_{tolerance} {
    const auto& panels = density.panels();
    for (const auto& piece : density.pieces()) {
      const auto& panel = panels[piece.panel];
      for (const Real u : {std::lerp(piece.from, piece.to, Real{0.25}),
                           std::lerp(piece.from, piece.to, Real{0.75})}) {
        const auto [slope, bend] = density.slope_and_bend(panel, u);
        const Real sharpness = std::max({magnitude(slope) / 2, bend, 2 / (panel.to - panel.from),
                                         link == Link::identity ? Real{0} : Real{1}});
        add(u, 1 / sharpness, 2 * std::exp(density.log_pdf(panel, u)) / sharpness);
      }
    }
    for (std::size_t k = 0; k < panels.size(); ++k) {
      const bool follows = k > 0 && panels[k - 1].to == panels[k].from;
      add_corner(density, panels[k], panels[k].from, follows ? &panels[k - 1] : nullptr);
      if (k + 1 == panels.size() || panels[k + 1].from != panels[k].to) {
        add_corner(density, panels[k], panels[k].to, nullptr);
      }
    }
  }

  /// A smooth minimum of δ √(scale² + distance²) over the features.
  Real operator()(Real u) const noexcept {
    Real least = plus_infinity<Real>();
    const auto own = [u](const Feature& feature) -> Real {
      return feature.fineness * std::hypot(feature.scale, u - feature.place);
    };
    Real sum = 0;
    for (const Feature& feature : features_) {
      const Real spacing = own(feature);
      const Real ratio = spacing < least ? spacing / least : least / spacing;
      const Real fourth = ratio * ratio * ratio * ratio;
      sum = spacing < least ? 1 + sum * fourth : sum + fourth;
      least = std::min(least, spacing);
    }
    return std::max(least / std::sqrt(std::sqrt(sum)), 64 * epsilon<Real> * magnitude(u));
  }

 private:
  using Panel = typename TabulatedDensity<Real>::Panel;

  struct Feature {
    Real place;
    Real scale;
    Real fineness;
  };

  void add(Real place, Real scale, Real mass) {
    if (weight_ * mass > tolerance_ || mass > Real{1e-4}) {
      features_.push_back({place, scale, fineness(weight_ * mass, tolerance_)});
    }
  }

  /// A jump in the density or in its slope is a feature at every scale. Its derivatives grow as
  /// factorials, so its mass counts several times.
  void add_corner(const TabulatedDensity<Real>& density, const Panel& own, Real u,
                  const Panel* other) {
    const Real height = std::exp(density.log_pdf(own, u));
    const Real beside = other != nullptr ? std::exp(density.log_pdf(*other, u)) : 0;
    const Real jump = magnitude(height - beside);
    const Real kink =
        magnitude(height * density.slope_and_bend(own, u)[0] -
                  (other != nullptr ? beside * density.slope_and_bend(*other, u)[0] : 0));
    const Real widest = std::max(own.to - own.from, other != nullptr ? other->to - other->from : 0);
    if (jump + kink * widest < height / 100) {  // only the error of the finite differences
      return;
    }
    for (Real scale = (density.upper() - density.lower()) / 2;
         weight_ * (jump + kink * scale) * scale > 100 * tolerance_; scale /= 2) {
      add(u, scale, std::min(8 * std::max(height, beside) * scale, Real{4}));
    }
  }

  Real weight_;
  Real tolerance_;
  std::vector<Feature> features_;
};

/// Appends a Gaussian rule for the atoms of a slice.
template <std::floating_point Real>
void append_slice_rule(const Hyperposterior<Real>& posterior, const Slice<Real>& slice,
                       std::vector<Atom<Real>> atoms, Real tolerance,
                       std::vector<HyperNode<Real>>& nodes,
                       TailAccuracy tails = TailAccuracy::absolute) {
  const Real inflation = posterior.variance_inflation(slice.v);
  for (Atom<Real>& atom : atoms) {
    atom.error_weight = atom.weight * inflation;
    // The shapes of a Beta or a Gamma are exponential in u, and so are a Gamma's moments.
    if (posterior.link() != Link::identity) {
      atom.resolution = 1 / std::hypot(1 / atom.resolution, Real{1.5});
    }
    if (posterior.link() == Link::log) {
      atom.error_weight *= 1 + std::exp(std::min(2 * (atom.place - slice.mean), Real{46}));
    }
  }
  if (tails == TailAccuracy::relative) {
    emphasize_tails(atoms);
  }
  for (const auto [u, weight] : gauss_rule(std::move(atoms), tolerance)) {
    nodes.push_back({u, slice.v, weight});
  }
}

/// The atoms of a slice, for functions that change over `resolution(u, v)`.
template <std::floating_point Real>
std::vector<Atom<Real>> atoms_of(Link link, const Slice<Real>& slice,
                                 const Exactly<std::function<Real(Real, Real)>>& resolution) {
  std::vector<Atom<Real>> atoms;
  for (const auto& piece : slice.density.pieces()) {
    const Real finest = std::min({resolution(piece.from, slice.v), resolution(piece.to, slice.v),
                                  link == Link::identity ? plus_infinity<Real>() : Real{0.6}});
    const Real most = piece.mass * slice.weight < Real{1e-13} ? 1 : 200;
    const Real parts = std::min((piece.to - piece.from) / finest / 3, most);
    slice.density.for_each_node(piece, 1 + static_cast<int>(parts), [&](Real u, Real mass) -> void {
      atoms.push_back({u, slice.weight * mass, 0, resolution(u, slice.v)});
    });
  }
  return atoms;
}

template <std::floating_point Real>
struct PopulationRule {
  struct Window {
    std::size_t first;         // site
    std::vector<Real> shares;  // of each site from there on
  };

  std::vector<HyperNode<Real>> nodes;               // each is a component
  std::vector<std::vector<HyperNode<Real>>> sites;  // the narrow populations at each of many u
  std::vector<Window> windows;

  PopulationRule(std::string_view context, const Hyperposterior<Real>& posterior,
                 const std::vector<Slice<Real>>& slices, TailAccuracy tails) {
    const auto width = [&](Real u, Real v) -> Real {
      return population_width(posterior.link(), u, v);
    };
    const Real tolerance = posterior.tolerance();
    std::vector<const Slice<Real>*> narrow;
    for (const Slice<Real>& slice : slices) {
      if (slice.is_gaussian) {
        nodes.push_back({slice.mean, slice.v, slice.weight, slice.stddev * slice.stddev});
      } else if (width(slice.mean, slice.v) >
                 slice.stddev * WindowSpacing<Real>::fineness(4 * slice.weight, tolerance) / 2) {
        append_slice_rule(posterior, slice, atoms_of(posterior.link(), slice, width), tolerance,
                          nodes, tails);
      } else if (slice.weight > Real{1e-6} * tolerance) {
        narrow.push_back(&slice);
      }
    }
    if (!narrow.empty()) {
      add_windows(context, posterior, narrow);
    }
  }

 private:
  void add_windows(std::string_view context, const Hyperposterior<Real>& posterior,
                   const std::vector<const Slice<Real>*>& narrow) {
    const TabulatedDensity<Real> density = posterior.mean_density(narrow, 30);
    refuse_if(!(density.error() < 1e-3), context, "the posterior of the mean is too irregular");
    const WindowSpacing<Real> spacing{density, posterior.link(), posterior.tolerance()};
    std::vector<Real> centres{density.lower()};
    std::vector<Real> steps{spacing(centres[0])};
    while (centres.back() < density.upper()) {
      refuse_if(centres.size() > 50'000, context, "the posterior of the mean is too irregular");
      centres.push_back(centres.back() + steps.back());
      steps.push_back(spacing(centres.back()));
    }

    std::vector<Real> places;
    std::vector<std::vector<Atom<Real>>> wide(narrow.size());
    for (std::size_t k = 0; k + 1 < centres.size(); k += 2) {
      const std::size_t next = std::min(k + 2, centres.size() - 1);
      const Real to = std::min(centres[next], density.upper());
      for_each_legendre_node<7>(centres[k], to, [&](Real u, Real length) -> void {
        const Real share = (u - centres[k]) / (centres[next] - centres[k]);
        if (add_site(posterior.link(), narrow, {u, length}, std::lerp(steps[k], steps[next], share),
                     wide)) {
          places.push_back(u);
        }
      });
    }
    for (std::size_t i = 0; i < narrow.size(); ++i) {
      append_slice_rule(posterior, *narrow[i], std::move(wide[i]), posterior.tolerance(), nodes);
    }
    share_out(places, centres, steps);
  }

  /// A population passes smoothly to the `wide` atoms as its width reaches that of the windows.
  bool add_site(Link link, const std::vector<const Slice<Real>*>& narrow, WeightedPoint<Real> point,
                Real step, std::vector<std::vector<Atom<Real>>>& wide) {
    std::vector<HyperNode<Real>> site;
    for (std::size_t i = 0; i < narrow.size(); ++i) {
      const Slice<Real>& slice = *narrow[i];
      const Real mass = slice.weight * point.weight * std::exp(slice.density.log_pdf(point.place));
      const Real width = population_width(link, point.place, slice.v);
      const Real score = 3 * std::log(width / step);
      const Real share = score < -5 ? 0 : std::erfc(-score) / 2;
      if (share > 0) {
        wide[i].push_back({point.place, mass * share, 0, width});
      }
      if (mass * (1 - share) > Real{1e-24}) {
        site.push_back({point.place, slice.v, mass * (1 - share)});
      }
    }
    if (site.empty()) {
      return false;
    }
    sites.push_back(std::move(site));
    return true;
  }

  void share_out(const std::vector<Real>& places, const std::vector<Real>& centres,
                 const std::vector<Real>& steps) {
    std::vector<Real> totals(places.size());
    for (std::size_t k = 0; k < centres.size(); ++k) {
      const Real stddev = Real{1.1} * steps[k];
      const auto first = std::ranges::lower_bound(places, centres[k] - 6 * stddev);
      Window window{static_cast<std::size_t>(first - places.begin()), {}};
      for (std::size_t i = window.first; i < places.size() && places[i] < centres[k] + 6 * stddev;
           ++i) {
        const Real score = (places[i] - centres[k]) / stddev;
        totals[i] += window.shares.emplace_back(std::exp(-score * score / 2));
      }
      if (!window.shares.empty()) {
        windows.push_back(std::move(window));
      }
    }
    for (Window& window : windows) {
      for (std::size_t i = 0; i < window.shares.size(); ++i) {
        window.shares[i] /= totals[window.first + i];
      }
    }
  }
};

}  // namespace conjugate::detail

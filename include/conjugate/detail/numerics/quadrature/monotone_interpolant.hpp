/// \file
/// A piecewise polynomial interpolant of a costly monotone function, such as a quantile function
/// that needs a root search. Each piece is built when it is first used.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/chebyshev.hpp>
#include <conjugate/detail/numerics/special/deviance.hpp>

namespace conjugate::detail {

/// The error is under 1e-10 of the function's rise over a piece. Where a few halvings do not
/// achieve that, as at a kink, the function itself is called.
template <std::floating_point Real>
class MonotoneInterpolant {
 public:
  /// The breakpoints are in increasing order, and span every argument. `precision` is the epsilon
  /// of the type in which f is computed.
  MonotoneInterpolant(std::function<Real(Real)> f, const std::vector<Real>& breakpoints,
                      Real precision)
      : f_{std::move(f)}, precision_{precision} {
    for (std::size_t i = 1; i < breakpoints.size(); ++i) {
      pieces_.push_back({breakpoints[i - 1], breakpoints[i]});
    }
  }

  Real operator()(Real t) {
    while (true) {
      const auto piece = std::ranges::lower_bound(pieces_, t, {}, &Piece::to);
      if (piece == pieces_.end()) {
        return f_(t);
      }
      if (piece->form == Form::unknown) {
        fit(*piece);
      }
      if (piece->form != Form::unresolved) {
        const Real y = piece->series((t - piece->from) / (piece->to - piece->from));
        return piece->form == Form::linear ? piece->centre + y : piece->centre * std::exp(y);
      }
      if (piece->halvings == 6) {
        return f_(t);
      }
      const Piece left{piece->from, (piece->from + piece->to) / 2, piece->halvings + 1};
      *piece = {left.to, piece->to, left.halvings};
      pieces_.insert(piece, left);
    }
  }

 private:
  using Values = typename Chebyshev<Real>::Values;

  /// The series is of f − centre, or of log(f/centre), which suits a tail that is a power.
  enum class Form : std::uint8_t { unknown, unresolved, linear, logarithmic };

  struct Piece {
    Real from;
    Real to;
    int halvings = 0;
    Form form = Form::unknown;
    Real centre = 0;
    Chebyshev<Real> series{};
  };

  void fit(Piece& piece) const {
    const Values values = Chebyshev<Real>::sample(f_, piece.from, piece.to);
    const Real centre = piece.centre = values[values.size() / 2];
    const auto attempt = [&](Form form, Real unit) -> bool {
      Values y{};
      std::ranges::transform(values, y.begin(), [&](Real x) -> Real {
        return form == Form::linear ? x - centre : log_ratio(magnitude(x), magnitude(centre));
      });
      const Real rise = std::min(magnitude(y.back() - y.front()), unit);
      const Real error = Chebyshev<Real>::error(y);
      if (!is_finite(error) || error > Real{1e-10} * rise + 16 * precision_ * unit) {
        return false;
      }
      piece.series = Chebyshev<Real>{y};
      piece.form = form;
      return true;
    };
    const auto [least, greatest] = std::minmax(values.front(), values.back());
    const bool one_sign = least > 0 || greatest < 0;
    const auto [smallest, largest] = std::minmax({magnitude(least), magnitude(greatest)});
    piece.form = Form::unresolved;
    if (!one_sign || !attempt(Form::logarithmic, 1)) {
      attempt(Form::linear, one_sign ? std::min(largest, 1024 * smallest) : largest);
    }
  }

  std::function<Real(Real)> f_;
  Real precision_;
  std::vector<Piece> pieces_;
};

}  // namespace conjugate::detail

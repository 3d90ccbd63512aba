/// \file
/// The 10-point Gauss rule and its 21-point Kronrod extension, on [−1, 1].
#pragma once

#include <array>
#include <concepts>

namespace conjugate::detail {

/// The nodes are ±`nodes[k]`. Gauss's are those with an odd k.
template <std::floating_point Real>
struct GaussKronrod {
  template <class... Each>
  static constexpr std::array<Real, sizeof...(Each)> rounded(Each... values) noexcept {
    return {static_cast<Real>(values)...};
  }

  static constexpr std::array<Real, 11> nodes =
      rounded(0.995657163025808080736L, 0.973906528517171720078L, 0.930157491355708226001L,
              0.865063366688984510732L, 0.780817726586416897064L, 0.679409568299024406234L,
              // NOLINTNEXTLINE(modernize-use-std-numbers): a node happens to be near log10(e)
              0.562757134668604683339L, 0.433395394129247190799L, 0.294392862701460198131L,
              0.148874338981631210885L, 0.0L);
  static constexpr std::array<Real, 11> kronrod_weights =
      rounded(0.011694638867371874278L, 0.032558162307964727479L, 0.054755896574351996031L,
              0.075039674810919952767L, 0.093125454583697605535L, 0.109387158802297641899L,
              0.123491976262065851078L, 0.134709217311473325928L, 0.142775938577060080797L,
              0.147739104901338491375L, 0.149445554002916905665L);
  static constexpr std::array<Real, 11> gauss_weights =
      rounded(0.0L, 0.066671344308688137594L, 0.0L, 0.149451349150580593146L, 0.0L,
              0.219086362515982043996L, 0.0L, 0.269266719309996355091L, 0.0L,
              0.295524224714752870174L, 0.0L);
};

}  // namespace conjugate::detail

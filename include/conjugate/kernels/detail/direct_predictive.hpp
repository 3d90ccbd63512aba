/// \file
/// The predictive cache of a scalar kernel. It holds nothing: the kernel's own `log_predictive`
/// works from its sums, so that an observation has no cache to keep up.
#pragma once

#include <conjugate/kernels/detail/reciprocal.hpp>

namespace conjugate::detail {

struct DirectPredictive {
  static constexpr bool depends_on_data = false;

  template <class Prior, class K, class Factor>
  [[gnu::always_inline]] static auto log_predictive(const Prior& prior, const K& kernel,
                                                    const Factor& factor)
      -> decltype(kernel.log_predictive(prior, factor)) {
    return kernel.log_predictive(prior, factor);
  }

  template <class Prior, class K, class Factor>
  [[gnu::always_inline]] static auto log_predictive(const Prior& prior, const K& kernel,
                                                    const Factor& factor)
      -> decltype(kernel.log_predictive(for_kernel(prior), factor)) {
    return kernel.log_predictive(for_kernel(prior), factor);
  }
};

}  // namespace conjugate::detail

/// \file
/// All that needs only Boost.Math. A likelihood's header brings its prior and its predictive.
#pragma once

#include <conjugate/core/model.hpp>
#include <conjugate/core/threads.hpp>
#include <conjugate/core/update.hpp>
#include <conjugate/decisions/prob_greater.hpp>
#include <conjugate/distributions/batch_density.hpp>
#include <conjugate/distributions/batch_sample.hpp>
#include <conjugate/distributions/categorical.hpp>
#include <conjugate/distributions/divergence.hpp>
#include <conjugate/distributions/expectation.hpp>
#include <conjugate/distributions/intervals.hpp>
#include <conjugate/likelihoods/bernoulli.hpp>
#include <conjugate/likelihoods/binomial.hpp>
#include <conjugate/likelihoods/exponential.hpp>
#include <conjugate/likelihoods/normal.hpp>
#include <conjugate/likelihoods/normal_known_variance.hpp>
#include <conjugate/likelihoods/poisson.hpp>
#include <conjugate/priors/estimates.hpp>
#include <conjugate/priors/improper.hpp>

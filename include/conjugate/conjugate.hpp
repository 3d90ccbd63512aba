/// \file
/// The whole library, which needs Boost.Math and Eigen.
#pragma once

#include <conjugate/detail/support/hide_macros.inc>
// The rest must come after it.
#include <conjugate/distributions/derived/linear_combination.hpp>
#include <conjugate/estimation/least_squares.hpp>
#include <conjugate/estimation/ridge.hpp>
#include <conjugate/likelihoods/discrete/categorical.hpp>
#include <conjugate/likelihoods/discrete/markov_chain.hpp>
#include <conjugate/likelihoods/discrete/multinomial.hpp>
#include <conjugate/likelihoods/discrete/negative_multinomial.hpp>
#include <conjugate/likelihoods/multivariate/linear.hpp>
#include <conjugate/likelihoods/multivariate/linear_known_variance.hpp>
#include <conjugate/likelihoods/multivariate/multivariate_linear.hpp>
#include <conjugate/likelihoods/multivariate/multivariate_normal.hpp>
#include <conjugate/likelihoods/multivariate/multivariate_normal_known_covariance.hpp>
#include <conjugate/likelihoods/multivariate/multivariate_normal_known_mean.hpp>
#include <conjugate/mixtures/naive_bayes.hpp>
#include <conjugate/network.hpp>
#include <conjugate/priors/finite_max_entropy.hpp>
#include <conjugate/scalar.hpp>
#include <conjugate/sequential/dynamic_smoothing.hpp>
#include <conjugate/sequential/vector_drift.hpp>
// This must come last.
#include <conjugate/detail/support/restore_macros.inc>

/// \file
/// Bayesian networks, without the rest of the catalogue. They need Boost.Math and Eigen.
#pragma once

#include <conjugate/detail/support/hide_macros.inc>
// The rest must come after it.
#include <conjugate/core/format.hpp>
#include <conjugate/distributions/algorithms/intervals.hpp>
#include <conjugate/network/arc_probabilities.hpp>
#include <conjugate/network/discretize.hpp>
#include <conjugate/network/distance.hpp>
#include <conjugate/network/expectation_maximization.hpp>
#include <conjugate/network/junction_tree.hpp>
#include <conjugate/network/learn_structure.hpp>
#include <conjugate/network/read_bif.hpp>
#include <conjugate/network/update.hpp>
#include <conjugate/network/write.hpp>
#include <conjugate/version.hpp>
// This must come last.
#include <conjugate/detail/support/restore_macros.inc>

/// \file
/// What mixed_wide.cpp offers to mixed_plain.cpp.
#pragma once

#include <vector>

#include <conjugate/conjugate.hpp>

using Cloud = conjugate::Model<conjugate::NormalInverseWishart<>,
                               conjugate::likelihood::MultivariateNormal<>>;

conjugate::Summary<conjugate::likelihood::Normal> summarize_wide(const std::vector<double>& values);
conjugate::Dirichlet<> update_wide(conjugate::Dirichlet<> prior);
Cloud observe_wide(Cloud model);

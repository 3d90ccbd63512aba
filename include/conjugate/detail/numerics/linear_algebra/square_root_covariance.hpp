/// \file
/// The covariance matrix of a Kalman filter, as its factorisation U′DU = Σ dⱼ uⱼ uⱼ′. Row uⱼ of U
/// starts with a 1 in place j, and the pivot dⱼ is the variance of state j given those before it.
///
/// No step subtracts one variance from another, so the matrix stays positive semidefinite, and it
/// loses half the digits that the textbook's recursion does. Unlike `UpdatableLdlt` it removes
/// nothing, so it needs no double-doubles.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <utility>

#include <conjugate/detail/numerics/linear_algebra/positive_definite.hpp>

namespace conjugate::detail {

/// Rows are padded with zeros to a multiple of `lanes`, and worked on in chunks of that many.
template <std::floating_point Real, int Size>
struct PaddedRows {
  static constexpr int lanes = Size == 1 || Size == 2 ? 2 : 4;
  static constexpr std::int64_t width(std::int64_t size) noexcept {
    return (size + lanes - 1) / lanes * lanes;
  }
  static constexpr int fixed_width =
      Size == Eigen::Dynamic ? Size : (Size + lanes - 1) / lanes * lanes;

  using Rows = Eigen::Matrix<Real, Size, fixed_width, Eigen::DontAlign | Eigen::RowMajor>;
  using Row = Vector<Real, fixed_width>;
  using Chunk = Eigen::Array<Real, lanes, 1>;

  /// The start of the chunk that holds place j.
  static constexpr std::int64_t chunk_of(std::int64_t j) noexcept {
    return j & -std::int64_t{lanes};
  }
  static Eigen::Map<Chunk> chunk(Real* x) noexcept { return Eigen::Map<Chunk>{x}; }
  static Eigen::Map<const Chunk> chunk(const Real* x) noexcept {
    return Eigen::Map<const Chunk>{x};
  }
};

/// Calls `visit(first, size)` for the smallest diagonal blocks that hold all of a square matrix,
/// but for the 1s that stand alone.
template <class Square, std::invocable<std::int64_t, std::int64_t> Visit>
void for_each_diagonal_block(const Square& a, Visit visit) {
  for (std::int64_t first = 0, last = 1; first < a.rows(); first = last++) {
    for (std::int64_t j = first; j < last; ++j) {
      for (std::int64_t k = last; k < a.rows(); ++k) {
        last = a(j, k) != 0 || a(k, j) != 0 ? k + 1 : last;
      }
    }
    if (last - first > 1 || a(first, first) != 1) {
      visit(first, last - first);
    }
  }
}

template <std::floating_point Real, int Size = Eigen::Dynamic>
class SquareRootCovariance {
  using Padded = PaddedRows<Real, Size>;
  using Chunk = typename Padded::Chunk;

 public:
  using Row = typename Padded::Row;
  using Column = Vector<Real, Size>;

  /// A variance that dies out stops here, so that it does not underflow.
  static constexpr auto least_variance = static_cast<Real>(1e-150);

  /// Terms w x x′ that wait to be added, since several go in faster than one by one.
  class RankOneTerms {
   public:
    explicit RankOneTerms(std::int64_t size) {
      rows_.resize(size, Padded::width(size));
      rotations_.resize(size, 4);
    }

   private:
    friend SquareRootCovariance;
    enum Entry : std::uint8_t { weight, lead, cosine, sine };

    typename Padded::Rows rows_;
    Eigen::Matrix<Real, Size, 4, Eigen::DontAlign | Eigen::RowMajor> rotations_;
    std::int64_t count_ = 0;
  };

  /// The matrix of zeros.
  explicit SquareRootCovariance(std::int64_t size)
      : rows_{Padded::Rows::Zero(size, Padded::width(size))}, pivots_{Column::Zero(size)} {
    rows_.diagonal().setOnes();
  }

  explicit SquareRootCovariance(const PositiveDefinite<Real, Size>& a)
      : rows_{Padded::Rows::Zero(a.size(), Padded::width(a.size()))} {
    a.is_inverted() ? copy(a.uninverted()) : copy(a);
  }

  [[nodiscard]] std::int64_t size() const noexcept { return rows_.rows(); }
  [[nodiscard]] const Column& pivots() const noexcept { return pivots_; }
  [[nodiscard]] Column& pivots() noexcept { return pivots_; }
  [[nodiscard]] const typename Padded::Rows& rows() const noexcept { return rows_; }
  [[nodiscard]] typename Padded::Rows& rows() noexcept { return rows_; }

  /// A row of zeros, of the width that `loadings` and `condition` take.
  [[nodiscard]] Row zero_row() const { return Row::Zero(rows_.cols()); }

  /// The matrix times `scale`.
  [[nodiscard]] PositiveDefinite<Real, Size> factor(Real scale = 1) const {
    return {rows_.template leftCols<Size>(size()), scale * pivots_};
  }

  /// The vector x of a new term, all zeros, for the caller to fill in before any other call.
  Real* new_term(RankOneTerms& terms, Real weight) noexcept {
    if (terms.count_ == size()) {
      add(terms);
    }
    terms.rotations_(terms.count_, RankOneTerms::weight) = weight;
    Real* const x = &terms.rows_(terms.count_++, 0);
    for (std::int64_t k = 0; k < rows_.cols(); k += Padded::lanes) {
      Padded::chunk(x + k).setZero();
    }
    return x;
  }

  /// Adds the terms, whose vectors are 0 before place `first`, by Givens rotations without square
  /// roots (Gentleman 1973).
  void add(RankOneTerms& terms, std::int64_t first = 0) noexcept {
    for (std::int64_t j = first; j < size() && terms.count_ > 0; ++j) {
      if (find_rotations(terms, j)) {
        rotate(terms, j);
      }
      while (terms.count_ > 0 && terms.rotations_(terms.count_ - 1, RankOneTerms::weight) == 0) {
        --terms.count_;
      }
    }
    terms.count_ = 0;
  }

  /// C becomes G C G′, where G is the identity but for a diagonal block of `map`. No terms may be
  /// waiting.
  template <class Square>
  void transform(const Square& map, std::int64_t first, std::int64_t length,
                 RankOneTerms& terms) noexcept {
    if (length == 2 && transform_pair(map.template block<2, 2>(first, first), first)) {
      return;
    }
    if (length == 1 && transform_single(map(first, first), first)) {
      return;
    }
    const std::int64_t last = first + length;
    multiply(map, first, last, terms.rows_);
    // The block's own rows are no longer triangular, so they are taken out and added again.
    for (std::int64_t j = last - 1; j >= first; --j) {
      terms.rotations_(terms.count_, RankOneTerms::weight) = std::exchange(pivots_[j], Real{0});
      for (std::int64_t k = Padded::chunk_of(first); k < rows_.cols(); k += Padded::lanes) {
        Padded::chunk(&terms.rows_(terms.count_, k)) = Padded::chunk(&rows_(j, k));
        Padded::chunk(&rows_(j, k)).setZero();
      }
      rows_(j, j) = 1;
      ++terms.count_;
    }
    add(terms, first);
  }

  /// Adds `least_variance` to each of the first `count` states whose pivot is under it.
  void keep_from_underflow(std::int64_t count, RankOneTerms& terms) noexcept {
    for (std::int64_t j = 0; j < count; ++j) {
      if (pivots_[j] < least_variance) [[unlikely]] {
        new_term(terms, least_variance)[j] = 1;
        add(terms, j);
      }
    }
  }

  /// Sets f = Ux, and returns x′Cx.
  Real loadings(const Row& x, Column& f) const noexcept {
    Real variance = 0;
    for (std::int64_t j = 0; j < size(); ++j) {
      Chunk sum = Chunk::Zero();
      for (std::int64_t k = Padded::chunk_of(j); k < rows_.cols(); k += Padded::lanes) {
        sum += Padded::chunk(&rows_(j, k)) * Padded::chunk(&x[k]);
      }
      f[j] = sum.sum();
      variance += pivots_[j] * f[j] * f[j];
    }
    return variance;
  }

  /// Conditions on x′θ + noise, given the `loadings` of x (Bierman 1977). It sets `cross` to Cx,
  /// for the old C; the Kalman gain is that over x′Cx + `noise`.
  void condition(const Column& f, Real noise, Row& cross) noexcept {
    cross.setZero();
    Real inverse = 1 / noise;
    for (std::int64_t j = size() - 1; j >= 0; --j) {
      const Real pull = pivots_[j] * f[j];
      const Real push = f[j] * inverse;
      const Real before = std::exchange(noise, noise + pull * f[j]);
      inverse = 1 / noise;
      pivots_[j] *= before * inverse;
      for (std::int64_t k = Padded::chunk_of(j); k < rows_.cols(); k += Padded::lanes) {
        const Chunk u = Padded::chunk(&rows_(j, k));
        const Chunk sum = Padded::chunk(&cross[k]);
        Padded::chunk(&rows_(j, k)) = u - push * sum;
        Padded::chunk(&cross[k]) = sum + pull * u;
      }
    }
  }

 private:
  /// Under this a pivot counts as 0, so that its reciprocal is finite.
  static constexpr auto least_pivot = static_cast<Real>(1e-290);

  void copy(const PositiveDefinite<Real, Size>& a) {
    rows_.template leftCols<Size>(size()) = a.factor();
    pivots_ = a.factor().diagonal();
    rows_.diagonal().setOnes();
  }

  /// The rotations that take place j of each term into pivot j. It is false if there are none.
  bool find_rotations(RankOneTerms& terms, std::int64_t j) noexcept {
    Real pivot = pivots_[j];
    bool any = false;
    for (std::int64_t i = 0; i < terms.count_; ++i) {
      Real* const by = &terms.rotations_(i, 0);
      const Real lead = terms.rows_(i, j);
      const Real pull = by[RankOneTerms::weight] * lead;
      const Real after = pivot + pull * lead;
      if (pull == 0 || after < least_pivot) {
        by[RankOneTerms::lead] = 0;
        continue;
      }
      const Real inverse = 1 / after;
      const Real cosine = std::exchange(pivot, after) * inverse;
      by[RankOneTerms::lead] = lead;
      by[RankOneTerms::cosine] = cosine;
      by[RankOneTerms::sine] = pull * inverse;
      by[RankOneTerms::weight] *= cosine;
      any = true;
    }
    pivots_[j] = pivot;
    return any;
  }

  /// x −= lead × u, and u = cosine × u + sine × (the old x), for each term x in turn.
  void rotate(RankOneTerms& terms, std::int64_t j) noexcept {
    Real* const row = &rows_(j, 0);
    const std::int64_t width = rows_.cols();
    const Real* const end = terms.rotations_.data() + 4 * terms.count_;
    for (std::int64_t k = Padded::chunk_of(j + 1); k < width; k += Padded::lanes) {
      Chunk u = Padded::chunk(row + k);
      Real* term = terms.rows_.data();
      for (const Real* by = terms.rotations_.data(); by != end; by += 4, term += width) {
        if (by[RankOneTerms::lead] != 0) {
          const Chunk x = Padded::chunk(term + k);
          const Chunk rest = x - by[RankOneTerms::lead] * u;
          u = by[RankOneTerms::cosine] * u + by[RankOneTerms::sine] * x;
          Padded::chunk(term + k) = rest;
        }
      }
      Padded::chunk(row + k) = u;
    }
    for (std::int64_t k = Padded::chunk_of(j + 1); k <= j; ++k) {
      row[k] = k == j ? 1 : 0;
    }
  }

  /// `transform` in closed form for one state. It declines a factor near 0.
  bool transform_single(Real g, std::int64_t j) noexcept {
    if (magnitude(g) < static_cast<Real>(1e-10)) {
      return false;
    }
    rows_.col(j).head(j) *= g;
    rows_.row(j).tail(rows_.cols() - j - 1) *= 1 / g;
    pivots_[j] *= g * g;
    return true;
  }

  /// The same for two states, such as a trend or a harmonic. Their rows a and b then start with
  /// G(1, u) and G(0, 1), and one rotation makes them triangular. It declines a G that is nearly
  /// singular.
  bool transform_pair(const Eigen::Matrix<Real, 2, 2>& g, std::int64_t j) noexcept {
    using Pair = Eigen::Matrix<Real, 2, 1>;
    const Real determinant = g(0, 0) * g(1, 1) - g(0, 1) * g(1, 0);
    const Pair a = g.col(0) + g.col(1) * rows_(j, j + 1);
    const Pair b = g.col(1);
    const Real pivot = pivots_[j] * a[0] * a[0] + pivots_[j + 1] * b[0] * b[0];
    if (!(100 * magnitude(determinant) > magnitude(g(0, 0) * g(1, 1)) + static_cast<Real>(1e-10) &&
          pivot > least_pivot)) {
      return false;
    }
    for (std::int64_t i = 0; i < j; ++i) {
      const Pair turned = g.col(0) * rows_(i, j) + g.col(1) * rows_(i, j + 1);
      Eigen::Map<Pair>{&rows_(i, j)} = turned;
    }
    const Real inverse = 1 / pivot;
    const Pair shares{pivots_[j] * inverse * a[0], pivots_[j + 1] * inverse * b[0]};
    const Pair cross = Pair{-b[0], a[0]} * (1 / determinant);
    for (std::int64_t k = j + 2; k < size(); ++k) {
      const Real upper = rows_(j, k);
      rows_(j, k) = shares[0] * upper + shares[1] * rows_(j + 1, k);
      rows_(j + 1, k) = cross[0] * upper + cross[1] * rows_(j + 1, k);
    }
    rows_(j, j + 1) = shares[0] * a[1] + shares[1] * b[1];
    pivots_[j + 1] *= pivots_[j] * inverse * determinant * determinant;
    pivots_[j] = pivot;
    return true;
  }

  /// Multiplies the rows by a diagonal block of `map`, whose zeros cost nothing.
  template <class Square>
  void multiply(const Square& map, std::int64_t first, std::int64_t last,
                typename Padded::Rows& columns) noexcept {
    for (std::int64_t r = first; r < last; ++r) {
      Real* const column = &columns(r, 0);
      std::fill_n(column, last, Real{0});
      for (std::int64_t c = first; c < last; ++c) {
        const Real entry = map(r, c);
        for (std::int64_t j = entry == 0 ? -1 : c; j >= 0; --j) {
          column[j] += entry * rows_(j, c);
        }
      }
    }
    for (std::int64_t j = 0; j < last; ++j) {
      for (std::int64_t r = first; r < last; ++r) {
        rows_(j, r) = columns(r, j);
      }
    }
  }

  typename Padded::Rows rows_;
  Column pivots_;
};

}  // namespace conjugate::detail

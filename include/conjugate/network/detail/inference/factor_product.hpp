/// \file
/// The inner loop of exact inference: a product of factors, summed onto smaller scopes. The product
/// is made a block at a time, so a clique is never stored, and its blocks of zeros are passed over.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <conjugate/network/detail/inference/clique_tree.hpp>

namespace conjugate::network::detail {

/// A function of the variables in its scope, which is sorted. The last varies fastest.
template <class T>
struct Factor {
  Indices scope;
  std::vector<T> values;
};

/// The two ways to take a variable out of a product.
struct Sum {
  template <class T>
  void operator()(T& total, T term) const noexcept {
    total += term;
  }
};
struct Maximum {
  template <class T>
  void operator()(T& total, T term) const noexcept {
    total = std::max(total, term);
  }
};

template <class T>
class FactorProduct {
 public:
  explicit FactorProduct(const Indices& states) : states_{&states} {}

  /// Adds the product of the `factors` to each of the `sums`. Every scope lies in the `clique`.
  template <class Add>
  void run(const Indices& clique, const std::vector<Factor<T>*>& factors,
           const std::vector<Factor<T>*>& sums, Add add) {
    const std::size_t outer = split(clique);
    count_ = 0;
    fixed_.assign(block_, T{1});
    for (Factor<T>* factor : factors) {
      // A factor that is the same in every block is multiplied in once.
      if (const Cursor& cursor = open(*factor, clique, outer);
          cursor.span == factor->values.size()) {
        multiply(fixed_.data(), fixed_.data(), cursor, T{1});
        --count_;
      }
    }
    const std::size_t inputs = count_;
    for (Factor<T>* sum : sums) {
      open(*sum, clique, outer);
    }
    product_.resize(block_);
    digits_.assign(outer, 0);
    do {
      if (multiply_block(inputs)) {
        for (std::size_t i = inputs; i < count_; ++i) {
          add_block(cursors_[i], add);
        }
      }
    } while (advance(clique));
  }

 private:
  static constexpr std::size_t best_block = 1024;

  /// Where a factor has the cells that match the current block.
  struct Cursor {
    T* cells = nullptr;
    std::size_t span = 1;                // how many they are
    std::vector<std::uint16_t> offsets;  // for each cell of the block
    Indices strides;                     // for each variable outside the block
  };

  /// The block has the last variables of the clique. It returns how many come before them.
  std::size_t split(const Indices& clique) {
    std::size_t outer = clique.size();
    for (block_ = 1;
         outer > 0 && (block_ == 1 || block_ * (*states_)[clique[outer - 1]] <= best_block);) {
      block_ *= (*states_)[clique[--outer]];
    }
    return outer;
  }

  const Cursor& open(Factor<T>& factor, const Indices& clique, std::size_t outer) {
    cursors_.resize(std::max(cursors_.size(), count_ + 1));
    Cursor& cursor = cursors_[count_++];
    cursor.cells = factor.values.data();
    cursor.offsets.assign(1, 0);
    cursor.strides.clear();
    std::size_t stride = cursor.span = factor.values.size();
    for (std::size_t i = 0, next = 0; i < clique.size(); ++i) {
      const std::size_t states = (*states_)[clique[i]];
      const bool has = next < factor.scope.size() && factor.scope[next] == clique[i];
      next += has ? 1 : 0;
      stride /= has ? states : 1;
      if (i < outer) {
        cursor.strides.push_back(has ? stride : 0);
        cursor.span = stride;
      } else {
        append_axis(cursor.offsets, states, has ? stride : 0);
      }
    }
    return cursor;
  }

  void multiply(T* to, const T* from, const Cursor& cursor, T scale) const noexcept {
    const T* const cells = cursor.cells;
    const std::uint16_t* const offsets = cursor.offsets.data();
    for (std::size_t i = 0; i < block_; ++i) {
      to[i] = from[i] * scale * cells[offsets[i]];
    }
  }

  /// It returns false if the block is 0 throughout.
  bool multiply_block(std::size_t inputs) noexcept {
    T scale{1};
    for (std::size_t i = 0; i < inputs; ++i) {
      const T* const cells = cursors_[i].cells;
      if (std::none_of(cells, cells + cursors_[i].span, [](T x) -> bool { return T{0} < x; })) {
        return false;
      }
      scale *= cursors_[i].span == 1 ? *cells : T{1};
    }
    const T* from = fixed_.data();
    for (std::size_t i = 0; i < inputs; ++i) {
      if (cursors_[i].span > 1) {
        multiply(product_.data(), from, cursors_[i], scale);
        from = product_.data();
        scale = T{1};
      }
    }
    for (std::size_t i = 0; from != product_.data() && i < block_; ++i) {
      product_[i] = from[i] * scale;
    }
    return true;
  }

  template <class Add>
  void add_block(const Cursor& cursor, Add add) const noexcept {
    const T* const product = product_.data();
    const std::uint16_t* const offsets = cursor.offsets.data();
    T* const cells = cursor.cells;
    // Neighbouring cells often share their sum, so four quarters are interleaved to hide latency.
    const std::size_t quarter = block_ / 4;
    for (std::size_t i = 0; i < quarter; ++i) {
      add(cells[offsets[i]], product[i]);
      add(cells[offsets[i + quarter]], product[i + quarter]);
      add(cells[offsets[i + 2 * quarter]], product[i + 2 * quarter]);
      add(cells[offsets[i + 3 * quarter]], product[i + 3 * quarter]);
    }
    for (std::size_t i = 4 * quarter; i < block_; ++i) {
      add(cells[offsets[i]], product[i]);
    }
  }

  /// Moves to the next block, if there is one.
  bool advance(const Indices& clique) noexcept {
    for (std::size_t i = digits_.size(); i-- > 0;) {
      const bool wraps = digits_[i] + 1 == (*states_)[clique[i]];
      for (std::size_t k = 0; k < count_; ++k) {
        Cursor& cursor = cursors_[k];
        cursor.cells = wraps ? cursor.cells - digits_[i] * cursor.strides[i]
                             : cursor.cells + cursor.strides[i];
      }
      digits_[i] = wraps ? 0 : digits_[i] + 1;
      if (!wraps) {
        return true;
      }
    }
    return false;
  }

  const Indices* states_;
  std::size_t block_ = 1;
  std::vector<Cursor> cursors_;
  std::size_t count_ = 0;  // of the cursors in use
  Indices digits_;         // the states of the variables outside the block
  std::vector<T> fixed_;
  std::vector<T> product_;
};

}  // namespace conjugate::network::detail

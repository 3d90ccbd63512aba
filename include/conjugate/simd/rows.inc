// Scatter matrices and triangular factors of tables.
// NOLINTBEGIN(*-avoid-c-arrays): std::array's members would lack the instruction set

/// `Compensated`, in each lane.
struct Split {
  Doubles high;
  Doubles low;
};

[[gnu::always_inline]] inline Split times(Split a, double high, double low) noexcept {
  const Doubles rounded = as_rounded(a.high * high);
  return {rounded, fused(a.high, broadcast(high), -rounded) + (a.high * low + a.low * high)};
}

[[gnu::always_inline]] inline Split exact_sum(Doubles a, Doubles b) noexcept {
  const Doubles rounded = as_rounded(a + b);
  const Doubles b_part = as_rounded(rounded - a);
  return {rounded, as_rounded(a - as_rounded(rounded - b_part)) + as_rounded(b - b_part)};
}

[[gnu::always_inline]] inline Split plus(Split a, Split b) noexcept {
  const Split sum = exact_sum(a.high, b.high);
  return exact_sum(sum.high, as_rounded(sum.low + (a.low + b.low)));
}

/// Rotates whole vectors from the end of two rows, which are 0 before `first`, and returns the
/// index from which that is done.
inline std::size_t rotate(Loops /*loops*/, const Rotation<double>& by, SplitRow<double> u,
                          SplitRow<double> x, std::size_t first, std::size_t size) noexcept {
  const Rotation<double> step = by;
  for (; size > first && size >= width; size -= width) {
    const std::size_t k = size - width;
    const Split old_u{load(u.high + k), load(u.low + k)};
    const Split old_x{load(x.high + k), load(x.low + k)};
    const Split new_x = plus(old_x, times(old_u, -step.lead.high, -step.lead.low));
    const Split new_u =
        plus(step.outweighs ? times(old_u, step.cosine.high, step.cosine.low) : old_u,
             times(step.outweighs ? old_x : new_x, step.sine.high, step.sine.low));
    store(x.high + k, new_x.high);
    store(x.low + k, new_x.low);
    store(u.high + k, new_u.high);
    store(u.low + k, new_u.low);
  }
  return size;
}

/// Fills one column of a block with the values less `centre`, and returns its sum.
template <Vectorizable T>
double fill_column(Loops /*loops*/, std::span<const T> values, double centre,
                   double* column) noexcept {
  const T* const data = values.data();
  const std::size_t size = values.size();
  Doubles sums[accumulators] = {};
  std::size_t i = 0;
  for (; i + accumulators * width <= size; i += accumulators * width) {
#pragma GCC unroll 4
    for (std::size_t j = 0; j < accumulators; ++j) {
      const Doubles x = load(data + i + j * width) - centre;
      store(column + i + j * width, x);
      sums[j] += x;
    }
  }
  double sum = sum_around(sums);
  for (; i < block_rows; ++i) {
    column[i] = i < size ? static_cast<double>(data[i]) - centre : 0;
    sum += column[i];
  }
  return sum;
}

/// As many columns as fit in the registers beside a tile's others.
inline constexpr std::size_t tile_height = width == 8 ? tile : tile / 2;

/// Adds the sum of the lanes of each of four vectors to four doubles.
[[gnu::always_inline]] inline void add_lane_sums(const Doubles (&sums)[tile],
                                                 double* out) noexcept {
#if CONJUGATE_DETAIL_WIDTH == 8
  using Four = VectorOf<double, tile>::type;
  Doubles pairs[2];
#pragma GCC unroll 2
  for (std::size_t k = 0; k < 2; ++k) {
    pairs[k] = __builtin_shufflevector(sums[2 * k], sums[2 * k + 1], 0, 8, 2, 10, 4, 12, 6, 14) +
               __builtin_shufflevector(sums[2 * k], sums[2 * k + 1], 1, 9, 3, 11, 5, 13, 7, 15);
  }
  const Doubles all = __builtin_shufflevector(pairs[0], pairs[1], 0, 1, 8, 9, 4, 5, 12, 13) +
                      __builtin_shufflevector(pairs[0], pairs[1], 2, 3, 10, 11, 6, 7, 14, 15);
  store(out, load_as<Four>(out) + (__builtin_shufflevector(all, all, 0, 1, 2, 3) +
                                   __builtin_shufflevector(all, all, 4, 5, 6, 7)));
#else
#pragma GCC unroll 4
  for (std::size_t k = 0; k < tile; ++k) {
    out[k] += sum_of_lanes(sums[k]);
  }
#endif
}

/// A tile on the `Diagonal` leaves out what lies below it.
template <bool Diagonal>
[[gnu::always_inline]] inline void add_tile(const double* left, const double* right, double* out,
                                            std::size_t size, const double* ahead) noexcept {
  Doubles sums[tile_height][tile] = {};
  for (std::size_t i = 0; i < block_rows; i += width) {
    __builtin_prefetch(ahead + i, 0, 2);
    Doubles others[tile];
#pragma GCC unroll 4
    for (std::size_t k = 0; k < tile; ++k) {
      others[k] = load(right + k * column_stride + i);
    }
#pragma GCC unroll 4
    for (std::size_t j = 0; j < tile_height; ++j) {
      const Doubles own = Diagonal ? others[j] : load(left + j * column_stride + i);
#pragma GCC unroll 4
      for (std::size_t k = 0; k < tile; ++k) {
        sums[j][k] = Diagonal && k < j ? sums[j][k] : sums[j][k] + own * others[k];
      }
    }
  }
#pragma GCC unroll 4
  for (std::size_t j = 0; j < tile_height; ++j) {
    add_lane_sums(sums[j], out + j * size);
  }
}

/// Adds the products of a block's columns to the upper triangle of a matrix that is stored by rows.
/// Each tile meanwhile fetches a part of the next block.
inline void add_products(Loops /*loops*/, const double* block, std::size_t size, double* products,
                         NextBlock next) noexcept {
  constexpr std::size_t panel = 2 * tile;  // so many columns stay in the first cache
  for (std::size_t first = 0; first < size; first += panel) {
    for (std::size_t k = first; k < size; k += tile) {
      for (std::size_t j = first; j < first + panel && j < k + tile; j += tile_height) {
        const double* const right = block + k * column_stride;
        const double* const ahead = next.parts > 0 ? next.first + --next.parts * next.step : right;
        if (j == k) {
          add_tile<true>(right, right, products + j * size + k, size, ahead);
        } else {
          add_tile<false>(block + j * column_stride, right, products + j * size + k, size, ahead);
        }
      }
    }
  }
}

/// So many vectors of a column stay in registers while it is reflected onto the others.
inline constexpr std::size_t strip = 8;

[[gnu::always_inline]] inline double strip_product(const Doubles (&own)[strip],
                                                   const double* other) noexcept {
  Doubles sums[2] = {};
#pragma GCC unroll 8
  for (std::size_t i = 0; i < strip; ++i) {
    sums[i % 2] += own[i] * load(other + i * width);
  }
  return sum_of_lanes(sums[0] + sums[1]);
}

/// Householder's reflection that moves a strip of one column into the diagonal of a row of R.
[[gnu::always_inline]] inline void reflect_strip(double* column, double* row,
                                                 std::size_t size) noexcept {
  Doubles own[strip];
#pragma GCC unroll 8
  for (std::size_t i = 0; i < strip; ++i) {
    own[i] = load(column + i * width);
  }
  const double squares = strip_product(own, column);
  if (squares < 1e-280) {
    return;
  }
  // The diagonal stays positive, so the row changes by small steps and keeps its digits.
  const double length = __builtin_sqrt(row[0] * row[0] + squares);
  const double head = row[0] + length;
  const double rise = squares / head;
  const double inverse_length = 1 / length;
  const double inverse_head = 1 / head;
  row[0] += rise;
  for (std::size_t k = 1; k < size; ++k) {
    double* const other = column + k * column_stride;
    const double product = strip_product(own, other);
    const double share = (row[k] + product * inverse_head) * inverse_length;
    row[k] += (product - rise * row[k]) * inverse_length;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < strip; ++i) {
      store(other + i * width, load(other + i * width) - share * own[i]);
    }
  }
}

/// Folds a block, which it uses up, into an upper triangle R that is stored by rows.
inline void reflect(Loops /*loops*/, double* block, std::size_t size, double* triangle) noexcept {
  for (std::size_t i = 0; i < block_rows; i += strip * width) {
    for (std::size_t j = 0; j < size; ++j) {
      reflect_strip(block + j * column_stride + i, triangle + j * size + j, size - j);
    }
  }
}

// NOLINTEND(*-avoid-c-arrays)

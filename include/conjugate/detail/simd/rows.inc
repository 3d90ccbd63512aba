// Scatter matrices, and updates of LDL′ factors.
// NOLINTBEGIN(*-avoid-c-arrays): std::array's members would lack the instruction set

/// `DoubleDouble`, in each lane.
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

/// Applies a Givens rotation to whole registers from the end of two rows, which are 0 before
/// `first`, and returns the index from which that is done.
template <std::same_as<double> T>
std::size_t rotate(Loops /*loops*/, const Rotation<T>& by, SplitRow<T> u, SplitRow<T> x,
                   std::size_t first, std::size_t size) noexcept {
  const Rotation<T> step = by;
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

/// Adds the sum of the lanes of each of four registers to four doubles.
[[gnu::always_inline]] inline void add_lane_sums(const Doubles (&sums)[tile],
                                                 double* out) noexcept {
#if CONJUGATE_DETAIL_WIDTH == 8
  using Four = SimdOf<double, tile>::type;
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
template <std::same_as<double> T>
void add_products(Loops /*loops*/, const T* block, std::size_t size, T* products,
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

/// The Euclidean norm of a block's column. It lowers `least` to the least square above 0.
template <std::same_as<double> T>
T column_norm(Loops /*loops*/, const T* column, T& least) noexcept {
  Doubles sums[2] = {};
  const Doubles before = broadcast(least);
  Doubles lows[2] = {before, before};
  for (std::size_t i = 0; i < block_rows; i += 2 * width) {
#pragma GCC unroll 2
    for (std::size_t j = 0; j < 2; ++j) {
      const Doubles x = load(column + i + j * width);
      sums[j] += x * x;
      lows[j] = lesser(lows[j], x * x > 0 ? x * x : before);
    }
  }
  const Doubles low = lesser(lows[0], lows[1]);
  for (std::size_t lane = 0; lane < width; ++lane) {
    least = low[lane] < least ? low[lane] : least;
  }
  return __builtin_sqrt(sum_of_lanes(sums[0] + sums[1]));
}

/// Writes a block's column times the weights, exactly, and returns √Σ w x².
template <std::same_as<double> T>
T weigh_column(Loops /*loops*/, const T* column, const T* weights, SplitRow<T> out) noexcept {
  Doubles sums[2] = {};
  for (std::size_t first = 0; first < block_rows; first += 2 * width) {
#pragma GCC unroll 2
    for (std::size_t j = 0; j < 2; ++j) {
      const std::size_t i = first + j * width;
      const Doubles x = load(column + i);
      const Doubles w = load(weights + i);
      const Doubles rounded = as_rounded(w * x);
      store(out.high + i, rounded);
      store(out.low + i, fused(w, x, -rounded));
      sums[j] += rounded * x;
    }
  }
  return __builtin_sqrt(sum_of_lanes(sums[0] + sums[1]));
}

/// The products of columns j and j + 1 with k and k + 1. Each sum starts at four times the most
/// that it can reach, so the rounding error of each addition is recovered exactly. The first two
/// columns come from `left`, which is the block itself, or its weighted form as a `SplitRow`.
template <class Left, std::same_as<double> T>
[[gnu::always_inline]] inline void add_exact_tile(Left left, const T* block, std::size_t j,
                                                  std::size_t k, const double* norms,
                                                  std::size_t size,
                                                  SplitRow<double> products) noexcept {
  double offsets[4];
  Doubles sums[4];
  Doubles errors[4] = {};
#pragma GCC unroll 4
  for (std::size_t n = 0; n < 4; ++n) {
    offsets[n] = detail::as_rounded(4 * norms[j + n / 2] * norms[k + n % 2]);
    sums[n] = broadcast(offsets[n]);
  }
  for (std::size_t i = 0; i < block_rows; i += width) {
#pragma GCC unroll 4
    for (std::size_t n = 0; n < 4; ++n) {
      const std::size_t own = (j + n / 2) * column_stride + i;
      const Doubles b = load(block + (k + n % 2) * column_stride + i);
      const Doubles before = sums[n];
      if constexpr (std::is_pointer_v<Left>) {
        const Doubles a = load(left + own);
        sums[n] = fused(a, b, before);
        errors[n] += fused(a, b, as_rounded(before - sums[n]));
      } else {
        const Doubles a = load(left.high + own);
        sums[n] = fused(a, b, before);
        errors[n] += fused(load(left.low + own), b, fused(a, b, as_rounded(before - sums[n])));
      }
    }
  }
#pragma GCC unroll 4
  for (std::size_t n = 0; n < 4; ++n) {
    const std::size_t place = (j + n / 2) * size + k + n % 2;
    const DoubleDouble<T> sum =
        DoubleDouble<T>{products.high[place], products.low[place]} +
        DoubleDouble<T>{less_offset(sums[n], offsets[n]), sum_of_lanes(errors[n])};
    products.high[place] = sum.high;
    products.low[place] = sum.low;
  }
}

/// `add_products` in double-double, at about four times the cost.
template <class Left, std::same_as<double> T>
void add_exact_products(Loops /*loops*/, Left left, const T* block, const double* norms,
                        std::size_t size, SplitRow<double> products) noexcept {
  for (std::size_t j = 0; j < size; j += 2) {
    for (std::size_t k = j; k < size; k += 2) {
      add_exact_tile(left, block, j, k, norms, size, products);
    }
  }
}

// NOLINTEND(*-avoid-c-arrays)

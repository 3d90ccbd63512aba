// Random variates. Each loop fills an array whose size is a multiple of `draw_multiple`.

[[gnu::always_inline]] inline Words rotated(Words x, unsigned bits) noexcept {
  return x << bits | x >> (64 - bits);
}

/// Uniform draws, strictly between 0 and 1. Stream i gives every eighth, from the ith.
inline void fill_uniform(Loops /*loops*/, Streams& streams, std::span<double> out) noexcept {
  for (std::size_t first = 0; first < Streams::count; first += width) {
    auto a = load_as<Words>(&streams.words[0][first]);
    auto b = load_as<Words>(&streams.words[1][first]);
    auto c = load_as<Words>(&streams.words[2][first]);
    auto d = load_as<Words>(&streams.words[3][first]);
    for (std::size_t i = first; i < out.size(); i += Streams::count) {
      const Words bits = rotated(a + d, 23) + a;
      const Words shifted = b << 17U;
      c ^= a;
      d ^= b;
      b ^= c;
      a ^= d;
      c ^= shifted;
      d = rotated(d, 45);
      store(&out[i], bits_as<Doubles>(bits >> 12U | 0x3FF0'0000'0000'0000U) - (1 - 0x1p-53));
    }
    store(&streams.words[0][first], a);
    store(&streams.words[1][first], b);
    store(&streams.words[2][first], c);
    store(&streams.words[3][first], d);
  }
}

inline void fill_exponential(Loops loops, Streams& streams, std::span<double> out) noexcept {
  fill_uniform(loops, streams, out);
  for (std::size_t i = 0; i < out.size(); i += width) {
    store(&out[i], -logarithm(load(&out[i])));
  }
}

/// The Box–Muller transform. The angle's quarter is within ±π/4, where Taylor's series are short.
inline void fill_normal(Loops loops, Streams& streams, std::span<double> out) noexcept {
  fill_uniform(loops, streams, out);
  const std::size_t half = out.size() / 2;
  for (std::size_t i = 0; i < half; i += width) {
    const Doubles radius = square_root(-2 * logarithm(load(&out[i])));
    const Doubles quarter = (load(&out[half + i]) - 0.5) * (std::numbers::pi / 2);
    const Doubles square = quarter * quarter;
    Doubles sine = broadcast(1);
    Doubles cosine = broadcast(1);
#pragma GCC unroll 7
    for (int n = 14; n > 0; n -= 2) {
      sine = 1 - square * (1.0 / (n * (n + 1))) * sine;
      cosine = 1 - square * (1.0 / (n * (n - 1))) * cosine;
    }
    sine *= quarter;
    const Doubles half_sine = 2 * sine * cosine;
    const Doubles half_cosine = (cosine - sine) * (cosine + sine);
    store(&out[i], 2 * radius * half_sine * half_cosine);
    store(&out[half + i], radius * (half_cosine - half_sine) * (half_cosine + half_sine));
  }
}

/// One trial of Marsaglia and Tsang's method for each shape, all from 1 up. A rejection gives 0.
inline void try_gamma(Loops loops, Streams& streams, std::span<const double> shapes,
                      std::span<double> out) noexcept {
  std::array<double, draw_block> exponentials;
  fill_normal(loops, streams, out);
  fill_exponential(loops, streams, {exponentials.data(), out.size()});
  for (std::size_t i = 0; i < out.size(); i += width) {
    const Doubles d = load(&shapes[i]) - 1.0 / 3;
    const Doubles z = load(&out[i]);
    const Doubles t = z / (3 * square_root(d));
    const Doubles root = t > -1 ? 1 + t : broadcast(1);
    const Doubles cube = root * root * root;
    const Doubles excess = t * (3 + t * (3 + t));
    const Doubles penalty = d * deviance(broadcast(1), cube, -excess) - 0.5 * z * z;
    const Doubles draw = t < -0.1 ? d * cube : d + d * excess;
    const Doubles margin = lesser(load(&exponentials[i]) - penalty, 1 + t);
    store(&out[i], margin > 0 ? draw : Doubles{});
  }
}

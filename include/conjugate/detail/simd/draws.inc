// Random variates. Each loop fills an array whose size is a multiple of `draw_multiple`.

[[gnu::always_inline]] inline Words rotated(Words x, unsigned bits) noexcept {
  return x << bits | x >> (64 - bits);
}

/// Uniform draws, strictly between 0 and 1. Stream i gives every eighth, from the ith.
template <std::same_as<double> T>
void fill_uniform(Loops /*loops*/, Streams& streams, std::span<T> out) noexcept {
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

template <std::same_as<double> T>
void fill_exponential(Loops loops, Streams& streams, std::span<T> out) noexcept {
  fill_uniform(loops, streams, out);
  for (std::size_t i = 0; i < out.size(); i += width) {
    store(&out[i], -logarithm(load(&out[i])));
  }
}

/// The Box–Muller transform. The angle's quarter is within ±π/4, where Taylor's series are short.
template <std::same_as<double> T>
void fill_normal(Loops loops, Streams& streams, std::span<T> out) noexcept {
  fill_uniform(loops, streams, out);
  const std::size_t half = out.size() / 2;
  // Two short loops overlap their iterations better than one long one.
  for (std::size_t i = 0; i < half; i += width) {
    store(&out[i], -2 * logarithm(load(&out[i])));
  }
  for (std::size_t i = 0; i < half; i += width) {
    const Doubles radius = load(&out[i]) * inverse_root(load(&out[i]));
    const Doubles quarter = (load(&out[half + i]) - 0.5) * (std::numbers::pi / 2);
    const Doubles square = quarter * quarter;
    Doubles sine{};
    Doubles cosine{};
    double term = 1.0 / 1'307'674'368'000;  // 1/15!
#pragma GCC unroll 8
    for (int n = 15; n > 0; n -= 2) {
      sine = term - square * sine;
      term *= n;
      cosine = term - square * cosine;
      term *= n - 1;
    }
    sine *= quarter;
    const Doubles half_sine = 2 * sine * cosine;
    const Doubles half_cosine = (cosine - sine) * (cosine + sine);
    store(&out[i], 2 * radius * half_sine * half_cosine);
    store(&out[half + i], radius * (half_cosine - half_sine) * (half_cosine + half_sine));
  }
}

/// The squeeze test of `gamma_trial`, for each boosted shape. It gives 0 where that is
/// inconclusive.
template <std::same_as<GammaTrials> Trials>
void try_gamma(Loops loops, Streams& streams, Trials& trials, std::size_t size) noexcept {
  fill_normal(loops, streams, std::span(trials.normals.data(), size));
  fill_uniform(loops, streams, std::span(trials.uniforms.data(), size));
  for (std::size_t i = 0; i < size; i += width) {
    const Doubles shape = load(&trials.shapes[i]);
    const Doubles d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    const Doubles t = load(&trials.normals[i]) * inverse_root(9 * d);
    const Doubles root = 1 + t;
    const Doubles draw = t < -0.1 ? d * root * root * root : d + d * t * (3 + t * (3 + t));
    const Doubles margin = load(&trials.uniforms[i]) * lesser(root, broadcast(1));
    store(&trials.draws[i], margin > 0.75 * d * (t * t) * (t * t) ? draw : Doubles{});
  }
}

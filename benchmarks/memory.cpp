// The heap that each of a million models takes, as glibc counts it.

#include <cstddef>
#include <cstdio>

#include <malloc.h>

#include <conjugate/scalar.hpp>

using namespace conjugate;

namespace {

double heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

template <class Prior, class L, class T>
void measure(const char* title, const Prior& prior, const L& likelihood, T first, T second) {
  constexpr std::size_t size = 1'000'000;
  const double before = heap_bytes();
  ModelArray models{prior, likelihood, size};
  for (std::size_t k = 0; k < size; ++k) {
    models.observe(k, first);
    models.observe(k, second);
  }
  const double plain = (heap_bytes() - before) / size;
  models.decay(0.9);
  models.decay(0.9);
  std::printf("| %s | %.0f | %.0f | %zu |\n", title, plain, (heap_bytes() - before) / size,
              sizeof(Model<Prior, L>));
}

}  // namespace

int main() {
  std::printf(
      "| Bytes for each model | In an array | After decays | As a `Model` |\n|---|--:|--:|--:|\n");
  measure("Beta–Bernoulli", Beta{1, 1}, likelihood::Bernoulli{}, true, false);
  measure("Normal", NormalInverseGamma{0, 0.1, InverseGamma{2, Scale{2}}}, likelihood::Normal{},
          0.1, 0.7);
}

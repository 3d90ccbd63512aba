// Topics by latent Dirichlet allocation. Each word of a document comes from a topic, and a topic is
// a distribution on words. Both kinds of shares have Dirichlet priors and are integrated out, so a
// Gibbs step draws one word's topic (Griffiths and Steyvers 2004):
//
//     P(topic k) ∝ (α + the document's other words in k) × the predictive probability of the word
//     under k

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>

using namespace conjugate;

namespace {

constexpr std::size_t topic_count = 3;
constexpr std::array vocabulary{"goal",  "match", "coach", "league", "bank",  "loan", "rate",
                                "stock", "river", "rain",  "flood",  "water", "net"};

struct Document {
  std::vector<std::size_t> words;
  std::vector<std::size_t> topics;                         // one for each word
  std::array<double, topic_count> weights{0.3, 0.3, 0.3};  // α, plus the words in each topic
};

/// "bank" and "net" each belong to two topics.
std::vector<Document> write_documents(std::mt19937_64& rng) {
  const std::array<std::array<std::size_t, 5>, topic_count> truth{
      {{0, 1, 2, 3, 12}, {4, 5, 6, 7, 12}, {8, 9, 10, 11, 4}}};
  std::vector<Document> documents(200);
  for (Document& document : documents) {
    const Categorical topic{Dirichlet{0.3, 0.3, 0.3}.sample(rng)};
    while (document.words.size() < 30) {
      const auto& words = truth[static_cast<std::size_t>(topic.sample(rng))];
      document.words.push_back(words[rng() % words.size()]);
    }
  }
  return documents;
}

}  // namespace

int main() {
  std::mt19937_64 rng{1};
  std::vector<Document> documents = write_documents(rng);
  ModelArray topics{Dirichlet{std::vector(vocabulary.size(), 0.1)},
                    likelihood::Categorical{vocabulary.size()}, topic_count};

  for (int sweep = 0; sweep < 200; ++sweep) {
    for (auto& [words, labels, weights] : documents) {
      labels.resize(words.size());
      for (std::size_t i = 0; i < words.size(); ++i) {
        if (sweep > 0) {
          topics.forget(labels[i], words[i]);
          --weights[labels[i]];
        }
        labels[i] = topics.sample_key(words[i], weights, rng);
        topics.observe(labels[i], words[i]);
        ++weights[labels[i]];
      }
    }
  }

  std::printf("The likeliest words of each topic, from 200 documents of 30 words:\n\n");
  for (std::size_t k = 0; k < topics.size(); ++k) {
    const Categorical word = topics.predictive(k);
    std::array<std::size_t, vocabulary.size()> order{};
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::ranges::greater{},
                      [&](std::size_t w) -> double { return word.pdf(w); });
    for (std::size_t i = 0; i < 6; ++i) {
      std::printf("%8s %.2f", vocabulary[order[i]], word.pdf(order[i]));
    }
    std::printf("\n");
  }
}

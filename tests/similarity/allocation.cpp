#include <atomic>
#include <cstdlib>

#include "catch.hpp"
#include "similarity/models.hpp"

// Eigen calls malloc itself, so counting operator new would miss it. glibc lets a program stand in
// front of malloc, unless a sanitizer already does.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SCA_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SCA_SANITIZED
#endif
#endif

#if defined(__GLIBC__) && !defined(SCA_SANITIZED)

namespace {

std::atomic<long> allocations_so_far = 0;

template <class Action>
long allocations_in(const Action& action) {
  const long before = allocations_so_far;
  [[maybe_unused]] const volatile double result = action();
  return allocations_so_far - before;
}

}  // namespace

extern "C" {

void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);

void* malloc(std::size_t size) noexcept {
  ++allocations_so_far;
  return __libc_malloc(size);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  ++allocations_so_far;
  return __libc_calloc(count, size);
}
}

TEST_CASE("Scoring one pair allocates nothing") {
  sca::Random random(40);
  const inputs::Shape shape{20, 150, 30, true, true};
  const Eigen::MatrixXd items = inputs::matrix(random, 2, 30).cwiseAbs();
  const sca::SparseRows<double> sparse = items.sparseView();
  const auto full = inputs::noisy_or<sca::FullMetric<double>>(
      inputs::model(random, shape, false),
      sca::Encoder(sca::Encoder::Kind::tfidf, Eigen::VectorXd::Ones(items.cols()), 2));
  const auto diagonal =
      inputs::noisy_or<sca::DiagonalMetric<float>>(inputs::model(random, shape, true));
  CHECK(allocations_in([&] { return full.similarity(items.row(0), items.row(1)); }) == 0);
  CHECK(allocations_in([&] { return full.similarity(sparse.row(0), sparse.row(1)); }) == 0);
  CHECK(allocations_in([&] { return diagonal.similarity(items.row(0), items.row(1)); }) == 0);
  CHECK(allocations_in([&] { return full.log_odds_matrix(items, items, 1)(0, 1); }) > 0);
}

#endif

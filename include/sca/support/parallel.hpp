#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include "sca/support/checkpoint.hpp"
#include "sca/support/eigen.hpp"
#include "sca/support/error.hpp"

namespace sca::detail {

/// Treats denormals as zero within a scope: x86 takes a hundred cycles over each one.
class FlushDenormals {
#ifdef __SSE2__
 public:
  FlushDenormals() { _mm_setcsr(saved_ | 0x8040U); }
  ~FlushDenormals() { _mm_setcsr(saved_); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

/// The threads to use when `requested` are asked for. 0 asks for all.
inline int thread_count(int requested) {
  require(requested >= 0 && requested <= 1024, "threads is ", requested,
          ", but must be from 1 to 1024, or 0 for all");
#ifdef _OPENMP
  // A forked child would wait for ever for its parent's threads, so they are let go before a fork.
  [[maybe_unused]] static const int guarded =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
  return requested > 0 ? requested : omp_get_max_threads();
#else
  return 1;
#endif
}

constexpr Index divide_up(Index count, Index size) { return (count + size - 1) / size; }

/// Runs task(0) to task(count - 1). Callers keep results independent of the thread count by
/// fixing what each task sums. If tasks throw, the first one's exception is rethrown.
inline void parallel_for(Index count, int threads, const std::function<void(Index)>& task) {
  [[maybe_unused]] const int team = thread_count(threads);
  std::exception_ptr failure;
  std::atomic<Index> failed = count;
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic) num_threads(team) if (count > 1 && team > 1)
#endif
  for (Index index = 0; index < count; ++index) {
    if (index > failed) continue;
    try {
      Checkpoint::pass();
      [[maybe_unused]] const FlushDenormals flush;
      task(index);
    } catch (...) {
#ifdef _OPENMP
#pragma omp critical(sca_failure)
#endif
      if (index < failed) {
        failed = index;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

/// Runs task(begin, count) over consecutive ranges of at most `size` that cover [0, total).
inline void parallel_ranges(Index total, Index size, int threads,
                            const std::function<void(Index, Index)>& task) {
  parallel_for(divide_up(total, size), threads,
               [&](Index range) { task(range * size, std::min(size, total - range * size)); });
}

}  // namespace sca::detail

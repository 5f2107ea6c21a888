#include "sca/support/parallel.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <limits>
#include <thread>
#include <vector>

#include "catch.hpp"

TEST_CASE("Parallel ranges cover each index once") {
  for (const int threads : {0, 1, 2}) {
    for (const sca::Index total : {0, 1, 7, 8, 100}) {
      std::vector<int> visits(total);
      sca::detail::parallel_ranges(total, 7, threads, [&](sca::Index begin, sca::Index count) {
        for (sca::Index i = begin; i < begin + count; ++i) ++visits.at(i);
      });
      CHECK(std::count(visits.begin(), visits.end(), 1) == total);
    }
  }
  CHECK_ERROR(sca::detail::thread_count(-1), "threads is -1");
}

TEST_CASE("The first failing task is reported on any number of threads") {
  const auto task = [](sca::Index index) { sca::detail::require(index < 5, "task ", index, "."); };
  for (const int threads : {1, 2}) {
    CHECK_ERROR(sca::detail::parallel_for(50, threads, task), "task 5.");
  }
  // The tasks ran with denormals flushed, which must not outlast them.
  const volatile float smallest = std::numeric_limits<float>::min();
  CHECK(smallest / 4 > 0);
}

TEST_CASE("A checkpoint abandons the work of its own thread, while it lives") {
  int tasks = 0;
  const auto work = [&] { sca::detail::parallel_for(50, 1, [&](sca::Index) { ++tasks; }); };
  {
    const sca::Checkpoint checkpoint([&] { sca::detail::require(tasks != 3, "enough"); });
    CHECK_ERROR(work(), "enough");
    CHECK(tasks == 3);
    std::thread(work).join();
    CHECK(tasks == 53);
  }
  tasks = 0;
  work();
  CHECK(tasks == 50);
}

TEST_CASE("A forked child can use threads after its parent has") {
  const auto count = [] {
    std::atomic<int> tasks = 0;
    sca::detail::parallel_for(8, 2, [&](sca::Index) { ++tasks; });
    return tasks.load();
  };
  REQUIRE(count() == 8);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // Or a hang would outlast the tests.
    _exit(count());
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK((WIFEXITED(status) && WEXITSTATUS(status) == 8));
  CHECK(count() == 8);
}

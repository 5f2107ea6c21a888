#pragma once

#include <algorithm>
#include <chrono>
#include <ctime>
#include <vector>

/// The seconds that `work` takes.
template <class Work>
double seconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The same in processor time, which other work on the machine changes less.
template <class Work>
double processor_seconds(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// The median of at least three runs, and of as many as fit in `budget` seconds.
template <class Work>
double median_seconds(const Work& work, double budget = 0.4) {
  std::vector<double> times;
  while (times.size() < 3 || budget > 0) budget -= times.emplace_back(seconds(work));
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

// Stops a program built for x86-64-v3 with a message, where it would die of an illegal instruction.
// This file alone is compiled for any x86-64 processor.

#include <cstdio>
#include <cstdlib>

namespace {

void check_processor() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v3")) return;
  std::fputs(
      "sca: this program needs an x86-64-v3 processor, with AVX2 and FMA.\n"
      "To use it on this one, build it from source with ./run install.\n",
      stderr);
  std::_Exit(1);
}

// This section runs before any constructor, and those may already use the newer instructions.
[[gnu::used, gnu::section(".preinit_array")]] void (*const run_first)() = check_processor;

}  // namespace

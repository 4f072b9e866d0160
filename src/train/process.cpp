#include "train/process.h"

#include <atomic>
#include <csignal>
#include <initializer_list>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace quoth {
namespace {

std::atomic<bool> stop_signalled = false;

}  // namespace

void configure_allocator() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  // Other arenas give back whole heaps whatever the threshold, unless this much may stay.
  mallopt(M_TOP_PAD, 64 << 20);
#endif
}

void install_stop_handlers() {
  for (const int number : {SIGINT, SIGTERM})
    std::signal(number, [](int) { stop_signalled = true; });
}

bool is_is_stop_requested() { return stop_signalled; }

}  // namespace quoth

#include "base/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <memory>
#include <mutex>
#include <set>

#include "base/cores.h"
#include "base/fail.h"
#include "base/limits.h"

namespace quoth {
namespace {

// One question is many short loops, and waking a sleeping thread costs more than one of them.
void await_change(const std::atomic<std::uint32_t>& value, std::uint32_t seen) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::microseconds(500);
  while (value == seen && Clock::now() < deadline) std::this_thread::yield();
  value.wait(seen);
}

// A forked child inherits no threads, and joining their handles hangs or aborts. So in the child
// every pool forgets its workers, and runs its loops on the caller.
class WorkerRegistry {
 public:
  using Workers = std::vector<std::thread>;

  // Never destroyed, since a static pool may outlive it.
  static WorkerRegistry& get_instance() {
    static auto* const kInstance = new WorkerRegistry;
    return *kInstance;
  }

  void add(Workers& workers) {
    const std::scoped_lock lock(mutex_);
    pools_.insert(&workers);
  }
  void remove(Workers& workers) {
    const std::scoped_lock lock(mutex_);
    pools_.erase(&workers);
  }

 private:
  WorkerRegistry() {
    ::pthread_atfork([] { get_instance().mutex_.lock(); }, [] { get_instance().mutex_.unlock(); },
                     [] {
                       // Leaks the handles, whose destructors would call std::terminate.
                       for (Workers* workers : get_instance().pools_) std::construct_at(workers);
                       get_instance().mutex_.unlock();
                     });
  }

  std::mutex mutex_;
  std::set<Workers*> pools_;
};

}  // namespace

struct ThreadPool::Loop {
  const std::function<void(std::size_t)>& body;
  std::size_t count;
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure = nullptr;

  void drain() {
    try {
      for (std::size_t i = next++; i < count && !failed; i = next++) body(i);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
};

ThreadPool::ThreadPool(int threads) {
  if (threads < 0 || threads > kMaxThreads) {
    fail<UsageError>("the thread count must be from 0 (all cores) to {}", kMaxThreads);
  }
  if (threads == 0) threads = count_available_cores();
  try {
    for (int i = 1; i < threads; ++i) workers_.emplace_back([this] { work(); });
  } catch (const std::system_error& error) {
    stop();
    fail("cannot start {} threads ({}); ask for fewer", threads, error.what());
  }
  WorkerRegistry::get_instance().add(workers_);
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  WorkerRegistry::get_instance().remove(workers_);
  stopping_ = true;
  ++generation_;
  generation_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::work() {
  for (std::uint32_t seen = 0;;) {
    await_change(generation_, seen);
    seen = generation_;
    if (stopping_) return;
    ++helping_;
    if (Loop* loop = loop_) loop->drain();
    --helping_;
    helping_.notify_all();
  }
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count < 2 || workers_.empty() || busy_.exchange(true)) {
    for (std::size_t i = 0; i < count; ++i) body(i);
    return;
  }
  Loop loop{.body = body, .count = count};
  loop_ = &loop;
  ++generation_;
  generation_.notify_all();
  loop.drain();
  loop_ = nullptr;
  while (const std::uint32_t helpers = helping_) await_change(helping_, helpers);
  busy_ = false;
  if (loop.failure) std::rethrow_exception(loop.failure);
}

}  // namespace quoth

// Runs the iterations of a loop on several cores.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

namespace quoth {

class ThreadPool {
 public:
  // `threads` counts the caller; 0 means every core that the process may use.
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] int size() const { return static_cast<int>(workers_.size()) + 1; }
  // How many threads a for_each would get right now.
  [[nodiscard]] int count_idle_threads() const { return busy_ ? 1 : size(); }

  // Hands out iterations in order, and rethrows the first exception. While the pool is busy the
  // loop runs on its caller alone, so the outermost loop with several iterations gets the cores.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& body);

 private:
  struct Loop;
  void work();
  void stop();

  std::atomic<bool> busy_ = false;
  std::atomic<bool> stopping_ = false;
  std::atomic<Loop*> loop_ = nullptr;
  std::atomic<std::uint32_t> generation_ = 0;
  std::atomic<std::uint32_t> helping_ = 0;
  std::vector<std::thread> workers_;
};

}  // namespace quoth

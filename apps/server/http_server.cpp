#include "server/http_server.h"

#include <sys/resource.h>

#include <cmath>

namespace quoth::server {
namespace {

thread_local Connection* current_connection = nullptr;

struct InlineTaskQueue : httplib::TaskQueue {
  bool enqueue(std::function<void()> task) override {
    task();
    return true;
  }
  void shutdown() override {}
};

// A quarter of a low descriptor limit is left for indexes, models and child processes.
std::size_t get_connection_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::min<rlim_t>(1024, limit.rlim_cur / 4 * 3);
}

}  // namespace

HttpServer::HttpServer(int shutdown_descriptor, Clock::duration timeout)
    : shutdown_descriptor_(shutdown_descriptor),
      timeout_(timeout),
      max_connections_(get_connection_limit()) {
  new_task_queue = [] { return new InlineTaskQueue; };
  // These two only fill in the Keep-Alive header.
  set_keep_alive_timeout(kKeepAliveTimeout.count());
  set_keep_alive_max_count(SIZE_MAX);
}

Connection& HttpServer::get_current_connection() { return *current_connection; }

bool HttpServer::process_and_close_socket(socket_t socket) {
  std::unique_lock lock(mutex_);
  // A client that transfers at a reasonable rate is evicted only as a last resort.
  constexpr double kMinBytesPerSecond = 1000;
  const auto last_resort_time = Clock::now() + std::chrono::seconds(2);
  while (connections_.size() >= max_connections_) {
    evict_slowest_connection(Clock::now() < last_resort_time ? kMinBytesPerSecond : INFINITY);
    connection_closed_.wait_for(lock, std::chrono::milliseconds(100));
  }
  unserved_.push_back(
      connections_.emplace(connections_.end(), socket, shutdown_descriptor_, timeout_));
  if (connections_.size() > workers_.size()) {
    try {
      workers_.emplace_back([this](const std::stop_token& stop) { run_worker(stop); });
    } catch (const std::system_error&) {
      // The process can start no more threads, so that is the limit.
      if (workers_.empty()) throw;
      max_connections_ = workers_.size();
      evict_slowest_connection(INFINITY);
    }
  }
  connection_opened_.notify_one();
  return true;
}

void HttpServer::evict_slowest_connection(double max_rate) {
  const Connection* slowest = nullptr;
  double lowest_rate = max_rate;
  for (const Connection& connection : connections_) {
    if (const auto rate = connection.get_stalled_rate(); rate && *rate < lowest_rate) {
      slowest = &connection;
      lowest_rate = *rate;
    }
  }
  if (slowest != nullptr) slowest->abort();
}

void HttpServer::run_worker(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (connection_opened_.wait(lock, stop, [&] { return !unserved_.empty(); })) {
    const auto connection = unserved_.front();
    unserved_.pop_front();
    lock.unlock();
    serve_connection(*connection);
    lock.lock();
    connections_.erase(connection);
    connection_closed_.notify_one();
  }
}

void HttpServer::serve_connection(Connection& connection) {
  current_connection = &connection;
  for (bool is_last = false; !is_last && connection.wait_for_request();) {
    is_last = svr_sock_ == INVALID_SOCKET;
    if (!process_request(connection, {}, 0, {}, 0, is_last, is_last, nullptr)) break;
  }
  connection.drain_input();
}

}  // namespace quoth::server

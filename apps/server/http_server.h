// The library's server, with a thread and a Connection for each client, up to a limit.
#pragma once

#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

#include "server/connection.h"

namespace quoth::server {

// The library's own pool counts a thread as idle until it wakes, so in a burst it starts too few,
// and a request waits behind slow clients. At the limit, this one evicts the slowest client.
class HttpServer final : public httplib::Server {
 public:
  // The parameters are those of each Connection.
  HttpServer(int shutdown_descriptor, Clock::duration timeout);

  // The connection whose request the calling handler is serving.
  static Connection& get_current_connection();

 private:
  using ConnectionList = std::list<Connection>;

  // Runs on the accepting thread, and blocks it while the connection limit is reached.
  bool process_and_close_socket(socket_t socket) override;
  // Spares those at or above `max_rate` bytes per second. Requires `mutex_`.
  void evict_slowest_connection(double max_rate);
  void run_worker(const std::stop_token& stop);
  void serve_connection(Connection& connection);

  int shutdown_descriptor_;
  Clock::duration timeout_;
  std::size_t max_connections_;
  std::mutex mutex_;
  std::condition_variable_any connection_opened_;
  std::condition_variable connection_closed_;
  ConnectionList connections_;
  std::deque<ConnectionList::iterator> unserved_;
  // Last, so that the destructor first waits for every connection to finish.
  std::vector<std::jthread> workers_;
};

}  // namespace quoth::server

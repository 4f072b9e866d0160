// A client's socket, on which every wait has an absolute deadline. The library's own stream limits
// only the pause between two bytes, so a client that sends slowly could hold it for ever.
#pragma once

#include <array>
#include <atomic>
#include <chrono>

#include "server/httplib.h"

namespace quoth::server {

using Clock = std::chrono::steady_clock;

// How long a connection may be idle between requests.
constexpr std::chrono::seconds kKeepAliveTimeout{5};

// One thread serves it. Only get_stalled_rate and abort may be called from another.
class Connection final : public httplib::Stream {
 public:
  // Owns `socket`. `shutdown_descriptor` becomes readable when the server is stopping.
  Connection(int socket, int shutdown_descriptor, Clock::duration timeout);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() override;

  // Waits for the first byte of the next request, and starts its timeout. False if there is none.
  bool wait_for_request();
  // Starts the timeout for sending the response.
  void begin_response(bool close_afterwards);
  // Discards unread input for a short time, since closing over it would reset the connection and
  // could lose the response.
  void drain_input();

  [[nodiscard]] Clock::time_point get_deadline() const { return deadline_; }
  [[nodiscard]] bool has_timed_out() const { return has_timed_out_; }
  // Does not block. Call it only before the response has begun.
  bool is_disconnected();

  // The bytes per second of the current request, if that has lasted over a second and is now
  // waiting for the client.
  [[nodiscard]] std::optional<double> get_stalled_rate() const;
  // Makes the current wait, and every later one, fail.
  void abort() const;

  ssize_t read(char* bytes, std::size_t size) override;
  ssize_t write(const char* bytes, std::size_t size) override;
  [[nodiscard]] bool is_readable() const override { return !unread_.empty(); }
  // read and write do their own waiting.
  [[nodiscard]] bool wait_readable() const override { return true; }
  [[nodiscard]] bool wait_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  [[nodiscard]] socket_t socket() const override { return socket_; }
  [[nodiscard]] time_t duration() const override { return 0; }

 private:
  // False at the deadline, or `shutdown_grace` after the wait notices that the server is stopping.
  bool wait_for_socket(short events, Clock::duration shutdown_grace);
  // False at the end of the input, and on an error or a timeout.
  bool fill_buffer(Clock::duration shutdown_grace);

  int socket_;
  int shutdown_descriptor_;
  Clock::duration timeout_;
  Clock::time_point deadline_;
  Clock::time_point shutdown_deadline_ = Clock::time_point::max();
  bool has_timed_out_ = false;
  bool is_closing_ = false;
  bool has_sent_probe_ = false;
  std::array<char, 16 << 10> buffer_;
  std::string_view unread_;

  std::atomic<Clock::time_point> start_time_ = Clock::now();
  std::atomic<std::size_t> transferred_bytes_ = 0;
  std::atomic<bool> is_waiting_ = false;
};

}  // namespace quoth::server

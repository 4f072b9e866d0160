#include "server/connection.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace quoth::server {
namespace {

using std::chrono::seconds;

// How long a transfer in progress may continue once the server is stopping.
constexpr seconds kShutdownGrace{3};
constexpr seconds kDrainTimeout{2};
// So that a very short --timeout does not cut off its own error response.
constexpr seconds kMinResponseTimeout{5};

bool would_block() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

Connection::Connection(int socket, int shutdown_descriptor, Clock::duration timeout)
    : socket_(socket), shutdown_descriptor_(shutdown_descriptor), timeout_(timeout) {}

Connection::~Connection() { ::close(socket_); }

bool Connection::wait_for_request() {
  if (is_closing_ || has_timed_out_) return false;
  start_time_ = Clock::now();
  transferred_bytes_ = 0;
  deadline_ = Clock::now() + kKeepAliveTimeout;
  if (unread_.empty() && !fill_buffer({})) return false;
  deadline_ = Clock::now() + timeout_;
  return true;
}

void Connection::begin_response(bool close_afterwards) {
  is_closing_ = close_afterwards;
  shutdown_deadline_ = Clock::time_point::max();
  deadline_ = Clock::now() + std::max<Clock::duration>(timeout_, kMinResponseTimeout);
}

void Connection::drain_input() {
  if (!is_closing_) return;
  ::shutdown(socket_, SHUT_WR);
  deadline_ = Clock::now() + kDrainTimeout;
  while (Clock::now() < deadline_ && fill_buffer({})) {
  }
}

bool Connection::is_disconnected() {
  pollfd request{.fd = socket_, .events = POLLRDHUP, .revents = 0};
  if (::poll(&request, 1, 0) <= 0) return false;
  if ((request.revents & (POLLERR | POLLHUP)) != 0) return true;
  // A client that has only closed its sending side still expects the response. Every response
  // begins with "H", so that byte is sent early: a client that has gone replies with a reset.
  if (!has_sent_probe_) has_sent_probe_ = ::send(socket_, "H", 1, MSG_DONTWAIT | MSG_NOSIGNAL) == 1;
  return false;
}

std::optional<double> Connection::get_stalled_rate() const {
  const std::chrono::duration<double> elapsed = Clock::now() - start_time_.load();
  if (!is_waiting_ || elapsed < seconds(1)) return std::nullopt;
  return static_cast<double>(transferred_bytes_) / elapsed.count();
}

void Connection::abort() const { ::shutdown(socket_, SHUT_RDWR); }

ssize_t Connection::read(char* bytes, std::size_t size) {
  // After an error response the library would otherwise wait for the rest of the body.
  if (is_closing_ || (unread_.empty() && !fill_buffer(kShutdownGrace))) return -1;
  const std::size_t count = unread_.copy(bytes, size);
  unread_.remove_prefix(count);
  return static_cast<ssize_t>(count);
}

ssize_t Connection::write(const char* bytes, std::size_t size) {
  // Some of the library's callers do not handle a partial write.
  std::size_t offset = std::exchange(has_sent_probe_, false) ? 1 : 0;
  while (offset < size) {
    const ssize_t count =
        ::send(socket_, bytes + offset, size - offset, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count >= 0) {
      offset += count;
      transferred_bytes_ += count;
    } else if (!would_block() || !wait_for_socket(POLLOUT, kShutdownGrace)) {
      return -1;
    }
  }
  return static_cast<ssize_t>(size);
}

bool Connection::fill_buffer(Clock::duration shutdown_grace) {
  ssize_t count = 0;
  while ((count = ::recv(socket_, buffer_.data(), buffer_.size(), MSG_DONTWAIT)) < 0) {
    if (!would_block() || !wait_for_socket(POLLIN, shutdown_grace)) return false;
  }
  unread_ = {buffer_.data(), static_cast<std::size_t>(count)};
  transferred_bytes_ += count;
  return count > 0;
}

bool Connection::wait_for_socket(short events, Clock::duration shutdown_grace) {
  std::array<pollfd, 2> requests = {{{socket_, events, 0}, {shutdown_descriptor_, POLLIN, 0}}};
  is_waiting_ = true;
  while (requests[0].revents == 0) {
    const auto remaining = std::chrono::ceil<std::chrono::milliseconds>(
        std::min(deadline_, shutdown_deadline_) - Clock::now());
    if (remaining.count() <= 0) break;
    ::poll(requests.data(), requests.size(), static_cast<int>(remaining.count()));
    if (requests[1].revents != 0) {
      shutdown_deadline_ = std::min(shutdown_deadline_, Clock::now() + shutdown_grace);
      requests[1].fd = -1;
    }
  }
  is_waiting_ = false;
  has_timed_out_ = has_timed_out_ || requests[0].revents == 0;
  return requests[0].revents != 0;
}

}  // namespace quoth::server

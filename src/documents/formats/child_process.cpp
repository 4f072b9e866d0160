#include "documents/formats/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/deadline.h"
#include "base/fail.h"

namespace quoth {

ChildProcess::ChildProcess(std::vector<std::string> command, std::string_view input,
                           const Deadline& deadline)
    : name_(command[0]), deadline_(deadline), stderr_file_(std::tmpfile(), std::fclose) {
  const File stdin_file(std::tmpfile(), std::fclose);
  std::array<int, 2> pipe_ends{};
  if (!stdin_file || !stderr_file_ ||
      std::fwrite(input.data(), 1, input.size(), stdin_file.get()) != input.size() ||
      std::fseek(stdin_file.get(), 0, SEEK_SET) != 0 || ::pipe2(pipe_ends.data(), O_CLOEXEC) != 0)
    fail("cannot create a temporary file for {}: {}", name_, std::strerror(errno));
  stdout_pipe_ = pipe_ends[0];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(stdin_file.get()), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(stderr_file_.get()), STDERR_FILENO);
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  if (posix_spawnp(&process_id_, arguments[0], &actions, nullptr, arguments.data(), environ) != 0)
    process_id_ = 0;
  posix_spawn_file_actions_destroy(&actions);
  ::close(pipe_ends[1]);
}

ChildProcess::~ChildProcess() {
  ::close(stdout_pipe_);
  if (!is_started()) return;
  ::kill(process_id_, SIGKILL);
  wait_for_success();
}

std::size_t ChildProcess::read_stdout(std::span<char> buffer) const {
  constexpr int kPollMilliseconds = 100;
  constexpr int kMaxIdlePolls = 600;
  for (int idle_polls = 0; idle_polls < kMaxIdlePolls;) {
    check_deadline(deadline_);
    pollfd request{.fd = stdout_pipe_, .events = POLLIN, .revents = 0};
    const int ready = ::poll(&request, 1, kPollMilliseconds);
    if (ready == 0) {
      ++idle_polls;
      continue;
    }
    const ssize_t count = ready > 0 ? ::read(stdout_pipe_, buffer.data(), buffer.size()) : -1;
    if (count >= 0) return count;
    if (errno != EINTR) fail("cannot read the output of {}: {}", name_, std::strerror(errno));
  }
  fail("{} made no progress on it for a minute", name_);
}

bool ChildProcess::wait_for_success() {
  int status = 0;
  while (::waitpid(process_id_, &status, 0) < 0 && errno == EINTR) {
  }
  process_id_ = 0;
  return status == 0;
}

std::string ChildProcess::read_stderr() const {
  std::string text(4096, '\0');
  text.resize(
      std::max<ssize_t>(0, ::pread(fileno(stderr_file_.get()), text.data(), text.size(), 0)));
  return text;
}

}  // namespace quoth

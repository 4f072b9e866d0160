// Runs another program on some bytes, so that its crash or hang is only an error.
#pragma once

#include <sys/types.h>

#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "quoth/deadline.h"

namespace quoth {

class ChildProcess {
 public:
  // The program is looked for on the PATH, and `input` is its standard input. No shell is involved.
  ChildProcess(std::vector<std::string> command, std::string_view input, const Deadline& deadline);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  [[nodiscard]] bool is_started() const { return process_id_ > 0; }
  // From its standard output; 0 at the end. Throws at the deadline, or after a minute with no
  // output.
  std::size_t read_stdout(std::span<char> buffer) const;
  // Waits for it to exit, and returns whether its status is 0.
  bool wait_for_success();
  // The start of its standard error.
  [[nodiscard]] std::string read_stderr() const;

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  std::string name_;
  Deadline deadline_;
  File stderr_file_;
  int stdout_pipe_ = -1;
  pid_t process_id_ = 0;
};

}  // namespace quoth

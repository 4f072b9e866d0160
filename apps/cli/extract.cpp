// quoth extract: a file's text as Quoth reads it, which is what offsets refer to.
#include <unistd.h>

#include "base/terminal.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "documents/files.h"

namespace quoth::cli {

void add_extract(CLI::App& app) {
  const auto path = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("extract", "Print a file's text as Quoth reads it");
  command.add_option("file", *path, "A file, or - for standard input")->required();
  command.callback([path] {
    const std::string text = read_document(*path).text;
    print(::isatty(STDOUT_FILENO) != 0 ? sanitize_text(text) + '\n' : text);
  });
}

}  // namespace quoth::cli

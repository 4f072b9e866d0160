// Chooses a command, and turns its outcome into an exit status.
#include <csignal>

#include "base/terminal.h"
#include "cli/commands.h"
#include "cli/output.h"

namespace quoth::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

int run(int count, char** values) {
  CLI::App app("Quotes the span of your documents that answers a question.", "quoth");
  app.set_version_flag("--version", "quoth " QUOTH_VERSION);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return sanitize_line(error.what()) + "\nRun with --help for more information.\n";
  });
  app.require_subcommand(0, 1);
#ifdef QUOTH_TRAINER_ONLY
  add_train(app);
#else
  for (const auto add : {add_ask, add_search, add_index, add_extract, add_batch, add_eval,
                         add_train, add_calibrate, add_serve, add_info})
    add(app);
#endif
  try {
    app.parse(count, values);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }
  if (!app.get_subcommands().empty()) return 0;
  std::fputs(app.help().c_str(), stderr);
  return kWrongUsage;
}

}  // namespace
}  // namespace quoth::cli

int main(int count, char** values) {
  using namespace quoth::cli;  // NOLINT(google-build-using-namespace)
  // A file size limit then fails a write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return run(count, values);
  } catch (const quoth::UsageError& error) {
    print_error(error.what());
    return kWrongUsage;
  } catch (const std::bad_alloc&) {
    print_error("out of memory; give less text at once, or use fewer threads");
  } catch (const std::exception& error) {
    print_error(error.what());
  } catch (const ReportedFailure&) {
    return kFailure;
  }
  return kFailure;
}

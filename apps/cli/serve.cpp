// quoth serve: the HTTP API and the web page.
#include <cstdlib>

#include "cli/commands.h"
#include "server/server.h"

namespace quoth::cli {

void add_serve(CLI::App& app) {
  const auto settings = std::make_shared<server::Settings>();
  CLI::App& command = *app.add_subcommand("serve", "Serve an HTTP API and a web page");
  command
      .add_option("--host", settings->host,
                  "Any but a loopback address needs QUOTH_API_KEY to be set")
      ->capture_default_str();
  command.add_option("--port", settings->port, "0 takes any free one")
      ->check(CLI::Range(0, 65535))
      ->capture_default_str();
  command.add_option("--index", settings->index, "Answers questions that bring no context");
  command.add_option("--queue", settings->queue, "How many requests may wait")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  command.add_option("--timeout", settings->timeout_seconds, "Seconds that a request may take")
      ->check(CLI::Range(0.001, 86400.0))
      ->capture_default_str();
  add_model_options(command, settings->reader);
  command.callback([settings] {
    // Not an option, since anyone on the machine can see a command line.
    if (const char* key = std::getenv("QUOTH_API_KEY")) settings->api_key = key;
    server::serve(*settings);
  });
}

}  // namespace quoth::cli

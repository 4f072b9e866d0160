#include "server/server.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <csignal>

#include "base/limits.h"
#include "server/access.h"
#include "server/assets.h"
#include "server/batch_queue.h"
#include "server/http_error.h"
#include "server/http_server.h"
#include "server/metrics.h"
#include "server/openapi.h"
#include "server/requests.h"

namespace quoth::server {
namespace {

using httplib::Request;
using httplib::Response;

// The limit on all request bodies in memory at once.
constexpr std::size_t kMaxBufferedBytes = 8 * kMaxBodyBytes;

struct StaticRoute {
  const char* path;
  const char* file;
  const char* type;
};

constexpr auto kStaticRoutes =
    std::to_array<StaticRoute>({{"/", "index.html", "text/html; charset=utf-8"},
                                {"/page.css", "page.css", "text/css"},
                                {"/page.js", "page.js", "text/javascript"}});

struct ApiRoute {
  const char* path;
  ResponseWriter (*parse_request)(IncomingRequest&, Job&);
};

constexpr auto kApiRoutes = std::to_array<ApiRoute>({{"/", read_pipeline_request},
                                                     {"/v1/answer", read_answer_request},
                                                     {"/v1/extract", read_extract_request}});

// The methods that a path takes; empty if it is not the server's.
std::string get_allowed_methods(std::string_view path) {
  const auto matches_path = [&](const auto& route) { return path == route.path; };
  const bool allows_get = path == "/health" || path == "/openapi.json" || path == "/metrics" ||
                          std::ranges::any_of(kStaticRoutes, matches_path);
  const bool allows_post = std::ranges::any_of(kApiRoutes, matches_path);
  return fmt::format("{}{}{}", allows_get ? "GET, HEAD" : "", allows_get && allows_post ? ", " : "",
                     allows_post ? "POST" : "");
}

void send_json(Response& response, int status, const OrderedJson& body) {
  response.status = status;
  response.set_content(dump_json(body) + '\n', "application/json");
}

// Call it while handling an exception.
void send_error(Response& response) {
  try {
    throw;
  } catch (const std::exception& error) {
    int status = 500;
    if (const auto* http_error = dynamic_cast<const HttpError*>(&error))
      status = http_error->status;
    if (dynamic_cast<const UsageError*>(&error) != nullptr) status = 400;
    if (dynamic_cast<const Timeout*>(&error) != nullptr) status = 504;
    if (status == 401) response.set_header("WWW-Authenticate", "Bearer");
    if (status == 429) response.set_header("Retry-After", "1");
    send_json(response, status, {{"error", error.what()}});
  }
}

class Service {
 public:
  explicit Service(const Settings& settings)
      : settings_(settings),
        index_(settings.index ? std::make_unique<Index>(*settings.index) : nullptr),
        reader_(settings.reader),
        small_queue_(reader_, 1, settings.queue),
        large_queue_(reader_, 2, settings.queue) {}

  void register_handlers(httplib::Server& http) {
    http.set_pre_routing_handler([this](const Request& request, Response& response) {
      try {
        check_request(request, response);
        return httplib::Server::HandlerResponse::Unhandled;
      } catch (const Error&) {
        send_error(response);
        return httplib::Server::HandlerResponse::Handled;
      }
    });
    for (const StaticRoute& page : kStaticRoutes) {
      http.Get(page.path, [&page](const Request&, Response& response) {
        response.set_content(std::string(get_asset(page.file)), page.type);
      });
    }
    for (const ApiRoute& route : kApiRoutes) {
      http.Post(route.path, [this, &route](const Request& request, Response& response,
                                           const httplib::ContentReader& content) {
        send_json(response, 200, handle_api_request(route, request, response, content));
      });
    }
    http.Get("/openapi.json", [](const Request&, Response& response) {
      response.set_content(build_openapi_document(), "application/json");
    });
    http.Get("/health", [this](const Request&, Response& response) {
      send_json(response, 200,
                {{"status", "ok"},
                 {"index", index_ != nullptr},
                 {"calibrated", reader_.calibrated()},
                 {"needs_key", !settings_.api_key.empty()}});
    });
    http.Get("/metrics", [this](const Request&, Response& response) {
      response.set_content(metrics_.format_text(small_queue_.count_waiting_jobs() +
                                                large_queue_.count_waiting_jobs()),
                           "text/plain; version=0.0.4");
    });
    http.set_exception_handler(
        [](const Request&, Response& response, const std::exception_ptr& error) {
          try {
            std::rethrow_exception(error);
          } catch (...) {
            send_error(response);
          }
        });
    http.set_error_handler([](const Request&, Response& response) {
      if (!response.body.empty()) return;
      // The library reports headers that timed out as malformed.
      const int status =
          HttpServer::get_current_connection().has_timed_out() ? 408 : response.status;
      send_json(response, status, {{"error", httplib::status_message(status)}});
    });
    http.set_post_routing_handler([this](const Request& request, const Response& response) {
      HttpServer::get_current_connection().begin_response(response.get_header_value("Connection") ==
                                                          "close");
      metrics_.count_request(get_allowed_methods(request.path).empty() ? "other" : request.path,
                             response.status);
    });
  }

 private:
  void check_request(const Request& request, Response& response) const {
    const Credentials credentials{request.get_header_value("Host"),
                                  request.get_header_value("Origin"),
                                  request.get_header_value("Authorization")};
    check_origin(credentials, is_loopback(settings_.host));
    const std::string methods = get_allowed_methods(request.path);
    if (methods.empty()) throw HttpError(404, "there is no such path; see /openapi.json");
    if (!methods.contains(request.method)) {
      response.set_header("Allow", methods);
      throw HttpError(405, "this path takes {}", methods);
    }
    if (request.method == "POST" || request.path == "/metrics")
      check_key(credentials, settings_.api_key);
    if (request.is_multipart_form_data())
      throw HttpError(415, "send the body as it is, not as a form");
    if (request.get_header_value_u64("Content-Length") > kMaxBodyBytes)
      throw make_body_too_large_error();
  }

  static HttpError make_body_too_large_error() {
    return {413, "the body is over the limit of {} MB", kMaxBodyBytes >> 20U};
  }

  // Adds the body's size to `buffered_bytes_` and to `reserved_bytes`, which the caller releases.
  std::string receive_body(const httplib::ContentReader& content, const Response& response,
                           const Connection& connection, std::size_t& reserved_bytes) {
    std::string body;
    std::optional<HttpError> rejection;
    const bool is_complete = content([&](const char* bytes, std::size_t count) {
      body.append(bytes, count);
      reserved_bytes += count;
      buffered_bytes_ += count;
      if (buffered_bytes_ > kMaxBufferedBytes && body.size() > kMaxSmallJobCost)
        rejection = HttpError(429, "too many large requests are in progress; try again shortly");
      if (body.size() > kMaxBodyBytes) rejection = make_body_too_large_error();
      return !rejection;
    });
    if (rejection) throw HttpError(*rejection);
    if (connection.has_timed_out())
      throw HttpError(408, "the body did not arrive within the timeout of {} s",
                      settings_.timeout_seconds);
    if (response.status == 413) throw make_body_too_large_error();
    if (!is_complete)
      throw HttpError(response.status == 415 ? 415 : 400, "the body is incomplete or compressed");
    return body;
  }

  OrderedJson handle_api_request(const ApiRoute& route, const Request& request,
                                 const Response& response, const httplib::ContentReader& content) {
    const auto start_time = Clock::now();
    std::size_t reserved_bytes = 0;
    const auto release_bytes = [this](const std::size_t* bytes) { buffered_bytes_ -= *bytes; };
    const std::unique_ptr<std::size_t, decltype(release_bytes)> reservation(&reserved_bytes,
                                                                            release_bytes);
    const auto job = std::make_shared<Job>();
    Connection& connection = HttpServer::get_current_connection();
    job->deadline = connection.get_deadline();
    const std::string type = request.get_header_value("Content-Type");
    IncomingRequest incoming{receive_body(content, response, connection, reserved_bytes), type,
                             index_.get(), settings_.reader.threads};
    const ResponseWriter respond = route.parse_request(incoming, *job);
    (job->cost <= kMaxSmallJobCost ? small_queue_ : large_queue_).run_job(job, [&] {
      return connection.is_disconnected();
    });
    metrics_.count_work(job->queries.size(),
                        std::chrono::duration<double>(Clock::now() - start_time).count());
    return respond(*job);
  }

  const Settings& settings_;
  std::unique_ptr<Index> index_;
  Reader reader_;
  // Separate, so that a large request never delays a small one.
  BatchQueue small_queue_;
  BatchQueue large_queue_;
  Metrics metrics_;
  std::atomic<std::size_t> buffered_bytes_ = 0;
};

void configure_http(httplib::Server& http) {
  http.set_payload_max_length(kMaxBodyBytes);
  http.set_tcp_nodelay(true);
  // The library's default would let a second server share the port.
  http.set_socket_options([](socket_t socket) {
    const int enabled = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &enabled, sizeof(enabled));
  });
  http.set_default_headers({{"Content-Security-Policy",
                             "default-src 'none'; script-src 'self'; style-src 'self'; connect-src "
                             "'self'; img-src data:; form-action 'none'; frame-ancestors 'none'"},
                            {"X-Content-Type-Options", "nosniff"},
                            {"Cache-Control", "no-store"}});
}

}  // namespace

void serve(const Settings& settings) {
  if (settings.api_key.empty() && !is_loopback(settings.host))
    fail<UsageError>("serving on {} needs an API key; set QUOTH_API_KEY", settings.host);
  Service service(settings);
  // The signal handler writes to it, which is async-signal-safe. It is never read, so it stays
  // readable for every thread that polls it.
  static const int kShutdownEvent = ::eventfd(0, EFD_CLOEXEC);
  if (kShutdownEvent < 0) fail("cannot create an eventfd: {}", std::strerror(errno));
  HttpServer http(kShutdownEvent, std::chrono::duration_cast<Clock::duration>(
                                      std::chrono::duration<double>(settings.timeout_seconds)));
  configure_http(http);
  service.register_handlers(http);
  const int port = settings.port == 0 ? http.bind_to_any_port(settings.host) : settings.port;
  if (port < 0 || (settings.port != 0 && !http.bind_to_port(settings.host, port)))
    fail("cannot listen on {} port {}; choose another --port or --host", settings.host,
         settings.port);

  const auto on_signal = [](int /*number*/) { ::eventfd_write(kShutdownEvent, 1); };
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, on_signal);
  const std::jthread stopper([&] {
    for (pollfd request{kShutdownEvent, POLLIN, 0}; ::poll(&request, 1, -1) != 1;) {
    }
    // A second signal ends it at once.
    for (const int number : {SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
    http.wait_until_ready();
    http.stop();
  });
  const bool is_ipv6 = settings.host.contains(':');
  fmt::println(stderr, "quoth: serving at http://{}{}{}:{}/", is_ipv6 ? "[" : "", settings.host,
               is_ipv6 ? "]" : "", port);
  const bool stopped = http.listen_after_bind();
  on_signal(0);
  if (!stopped) fail("the server could no longer accept connections");
}

}  // namespace quoth::server

#include "monitor/Monitor.h"

#include "Page.h"
#include "monitor/Status.h"
#include "ticket/Files.h"
#include "workspace/Members.h"
#include "workspace/Tickets.h"

#include <httplib.h>

namespace hpdl::farm {
namespace {

using httplib::Request;
using httplib::Response;

constexpr const char *loopback = "127.0.0.1", *plainText = "text/plain; charset=utf-8";

/// The token is in no cookie, since a browser would send that to every port of the host.
bool hasToken(const Request &request, const std::string &token) {
  const std::string given = request.path == "/" ? "Bearer " + request.get_param_value("token")
                                                : request.get_header_value("Authorization");
  // The time that it takes to compare hashes says nothing about the token.
  return ticket::hashOfBytes(token + given) == ticket::hashOfBytes(token + "Bearer " + token) &&
         given == "Bearer " + token;
}

void servePage(const Request &, Response &response) {
  const std::string nonce = randomName();
  response.set_header("Content-Security-Policy",
                      "default-src 'none'; connect-src 'self'; frame-ancestors 'none'; "
                      "script-src 'nonce-" +
                          nonce + "'; style-src 'nonce-" + nonce + "'");
  response.set_content(pageHtml + ("<style nonce=" + nonce + '>') + pageCss +
                           "</style><script nonce=" + nonce + '>' + pageJs + "</script>",
                       "text/html; charset=utf-8");
}

std::optional<Int> ticketIn(const Request &request) {
  return request.matches[1] == "all" ? std::nullopt : std::optional<Int>(std::stoll(request.matches[1]));
}

} // namespace

void monitor(const Address &address, int port) {
  Workspace workspace(address);
  std::mutex mutex;
  const auto handler = [&](std::function<std::string(const Request &)> answer, const char *type = plainText) {
    return [&, answer = std::move(answer), type](const Request &request, Response &response) {
      const std::scoped_lock lock(mutex);
      // The first failure may be that of a connection which has been dead for long.
      workspace.isPatient = [isFirst = true](Milliseconds, const std::string &) mutable {
        return std::exchange(isFirst, false);
      };
      try {
        workspace.persist([&] { response.set_content(answer(request), type); });
      } catch (const Failure &failure) {
        response.status = dynamic_cast<const OutOfReach *>(&failure) != nullptr ? 503 : 409;
        response.set_content(printableLines(failure.what()), plainText);
      }
    };
  };

  const std::string token = randomName();
  httplib::Server server;
  server.set_payload_max_length(4096);
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"Referrer-Policy", "no-referrer"},
                              {"X-Content-Type-Options", "nosniff"}});
  // The default would let two monitors share one port.
  server.set_socket_options([](int fd) {
    const int yes = 1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_pre_routing_handler([&](const Request &request, Response &response) {
    if (hasToken(request, token)) return httplib::Server::HandlerResponse::Unhandled;
    response.status = 403;
    response.set_content("Use the address that 'hpdl-farm monitor' has printed, with its token.\n",
                         plainText);
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Get("/", servePage);
  server.Get(
      R"(/state/([1-9]\d{0,3}))",
      handler(
          [&](const Request &request) { return statusJson(workspace, std::stoi(request.matches[1]) * 1min); },
          "application/json"));
  server.Get(R"(/log/(\d{1,18}))", handler([&](const Request &request) {
               return printableLines(findTicket(workspace.database(), *ticketIn(request)).log);
             }));
  server.Post(R"(/retry/(\d{1,18}|all))", handler([&](const Request &request) {
                return std::to_string(retry(workspace.database(), ticketIn(request)));
              }));
  server.Post(R"(/cancel/(\d{1,18}|all))", handler([&](const Request &request) {
                return std::to_string(cancel(workspace.database(), ticketIn(request)));
              }));
  server.Post(R"(/stop/([\w.-]*))", handler([&](const Request &request) {
                return std::to_string(dismiss(workspace.database(), request.matches[1]));
              }));

  const int bound = port == 0                             ? server.bind_to_any_port(loopback)
                    : server.bind_to_port(loopback, port) ? port
                                                          : -1;
  if (bound < 0) failTo("listen on port " + std::to_string(port));
  std::printf("http://%s:%d/?token=%s\n", loopback, bound, token.c_str());
  std::fflush(stdout);
  if (!server.listen_after_bind()) failTo("accept connections");
}

} // namespace hpdl::farm

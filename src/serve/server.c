#include "serve/server.h"

#include "base/text.h"
#include "serve/assets.h"
#include "serve/guard.h"
#include "serve/reply.h"
#include "serve/request.h"

#include <netinet/in.h>
#include <unistd.h>

#define API_FOLDER "/api/"

enum {
    MOST_CONNECTIONS = 64,
    IDLE_SECONDS = 120,
    // A zoom names every frame on its path, and C++ names are long.
    MOST_REQUEST_BYTES = 2 << 20,
};

struct server {
    struct session *session;
    struct MHD_Daemon *daemon;
    struct token token, ticket;
    bool ticket_is_used;
    uint16_t port;
    char *url;
};

static const struct asset {
    const char *path, *type, *text;
} assets[] = {
    {"/", "text/html; charset=utf-8", viewer_page},
    {"/main.js", "text/javascript; charset=utf-8", viewer_script},
    {"/style.css", "text/css; charset=utf-8", viewer_style},
};

struct parsing {
    struct request request;
    struct error error;
    bool failed;
};

static enum MHD_Result take_parameter(void *state, UNUSED enum MHD_ValueKind kind, const char *name,
                                      const char *text) {
    struct parsing *parsing = state;
    parsing->failed = !request_set(&parsing->request, name, text ? text : "", &parsing->error);
    return parsing->failed ? MHD_NO : MHD_YES;
}

static enum MHD_Result answer(const struct server *server, struct MHD_Connection *connection,
                              const struct endpoint_row *row) {
    struct parsing parsing = {.request = request_make()};
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, take_parameter, &parsing);
    char *json = NULL;
    if (!parsing.failed && request_check(&parsing.request, &parsing.error))
        json = endpoint_ask(row->answer, server->session, &parsing.request, &parsing.error);
    return json ? reply_json(connection, json)
                : reply_error(connection, MHD_HTTP_BAD_REQUEST, parsing.error.message);
}

static enum MHD_Result lead_to_page(const struct server *server,
                                    struct MHD_Connection *connection) {
    char folder[TOKEN_LENGTH + sizeof "//"];
    snprintf(folder, sizeof folder, "/%s/", server->token.text);
    return reply_redirect(connection, folder);
}

static bool take_ticket(struct server *server, struct MHD_Connection *connection, const char *url) {
    if (server->ticket_is_used || !token_skip(&server->ticket, url))
        return false;
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    server->ticket_is_used = guard_is_own_user(socket);
    return server->ticket_is_used;
}

// `path` is what follows the token.
static enum MHD_Result route(const struct server *server, struct MHD_Connection *connection,
                             const char *method, const char *path) {
    bool is_api = text_starts_with(path, API_FOLDER);
    const struct endpoint_row *row = is_api ? endpoint_find(path + strlen(API_FOLDER)) : NULL;
    bool acts = row && row->acts;
    if (strcmp(method, acts ? "POST" : "GET") != 0)
        return reply_error(connection, MHD_HTTP_METHOD_NOT_ALLOWED,
                           acts ? "this takes only POST" : "this takes only GET");
    if (row)
        return answer(server, connection, row);
    if (!*path)
        return lead_to_page(server, connection);
    for (size_t index = 0; index < COUNT_OF(assets); index++)
        if (strcmp(assets[index].path, path) == 0)
            return reply_asset(connection, assets[index].type, assets[index].text);
    return reply_error(connection, MHD_HTTP_NOT_FOUND, "there is no such page or endpoint");
}

static enum MHD_Result handle(void *state, struct MHD_Connection *connection, const char *url,
                              const char *method, UNUSED const char *version,
                              UNUSED const char *body, size_t *body_size, void **progress) {
    struct server *server = state;
    // The first call has only the headers. A reply to it would close the connection.
    if (!*progress) {
        *progress = server;
        return MHD_YES;
    }
    if (*body_size)
        return MHD_NO; // nothing here takes a body
    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
    const char *origin = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin");
    if (!guard_allows_host(host))
        return reply_error(connection, MHD_HTTP_FORBIDDEN,
                           "the host must be 127.0.0.1 or localhost");
    if (!guard_allows_origin(origin, host))
        return reply_error(connection, MHD_HTTP_FORBIDDEN, "only wick's own page may ask");
    if (take_ticket(server, connection, url))
        return lead_to_page(server, connection);
    const char *path = token_skip(&server->token, url);
    if (!path)
        return reply_error(connection, MHD_HTTP_FORBIDDEN,
                           "the token is wrong; open the URL that wick view printed");
    return route(server, connection, method, path);
}

// Returns the socket, or -1. The socket is made here so that a failure has its cause.
static int listen_on_loopback(uint16_t *port, struct error *error) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(*port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0 &&
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, (struct sockaddr *)&address, size) == 0 &&
        listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, (struct sockaddr *)&address, &size) == 0) {
        *port = ntohs(address.sin_port);
        return listener;
    }
    error_set(error, "cannot listen on 127.0.0.1:%u: %m%s", *port,
              *port ? "; without --port, wick takes a free one" : "");
    if (listener >= 0)
        close(listener);
    return -1;
}

static char *url_of(const struct server *server, const struct token *token) {
    return allocate_format("http://127.0.0.1:%u/%s/", server->port, token->text);
}

static bool start_daemon(struct server *server, uint16_t port, struct error *error) {
    int listener = listen_on_loopback(&port, error);
    if (listener < 0)
        return false;
    server->port = port;
    server->url = url_of(server, &server->token);
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, MOST_REQUEST_BYTES, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    server->daemon = MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
                                      handle, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    return server->daemon || error_set(error, "cannot start the server: %m");
}

struct server *server_start(struct session *session, uint16_t port, struct error *error) {
    struct server *server = allocate_zeroed(1, sizeof *server);
    server->session = session;
    if (token_make(&server->token, error) && token_make(&server->ticket, error) &&
        start_daemon(server, port, error))
        return server;
    server_stop(server);
    return NULL;
}

void server_stop(struct server *server) {
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    free(server->url);
    free(server);
}

const char *server_url(const struct server *server) {
    return server->url;
}

char *server_ticket_url(const struct server *server) {
    return url_of(server, &server->ticket);
}

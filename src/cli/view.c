#include "cli/commands.h"
#include "cli/reading.h"
#include "serve/server.h"

#include <signal.h>

struct view_options {
    struct reading reading;
    bool stays_closed;
    uint64_t port;
};

static const char *option_port(const char *text, void *value) {
    bool fits = !option_count(text, value) && *(uint64_t *)value <= UINT16_MAX;
    return fits ? NULL : "a number up to 65535";
}

static const struct command_option options[] = {
    {"no-open", 0, NULL, "only print the URL, and start no browser", option_flag,
     offsetof(struct view_options, stays_closed)},
    {"port", 0, "PORT", "the port on 127.0.0.1 (default: a free one)", option_port,
     offsetof(struct view_options, port)},
    READING_SALVAGE_OPTION,
    {0},
};

static bool show(struct reading *reading, struct error *error) {
    const struct view_options *view = (const struct view_options *)reading;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    struct session session = {.trace = reading->selection.trace};
    struct server *server = server_start(&session, (uint16_t)view->port, error);
    if (!server)
        return false;
    puts(server_url(server));
    fflush(stdout);
    int number;
    sigwait(&signals, &number);
    server_stop(server);
    session_clear(&session);
    return true;
}

int view_run(const struct command *command, int argc, char **argv) {
    struct view_options view = {0};
    const struct option_group groups[] = {{"Options", options, &view}, {0}};
    return reading_run(command, groups, argc, argv, &view.reading, show);
}

#include "base/progress.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "serve/editor.h"
#include "serve/launch.h"
#include "serve/server.h"

#include <signal.h>

struct view_options {
    struct reading reading;
    bool stays_closed;
    uint64_t port;
    const char *editor;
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
    {"editor", 0, "COMMAND", "opens a line, as in 'code -g {file}:{line}' (default: WICK_EDITOR)",
     option_text, offsetof(struct view_options, editor)},
    READING_DIFF_OPTION,
    READING_NORMALIZE_OPTION,
    READING_SAMPLE_WEIGHT_OPTION,
    READING_SOURCE_MAP_OPTION,
    READING_IMPORT_OPTIONS,
    READING_SALVAGE_OPTION,
    {0},
};

// NULL if it is unset or empty.
static char *setting(const char *name) {
    char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void open_browser(const struct server *server) {
    char *browser = setting("BROWSER");
    if (!browser && !setting("DISPLAY") && !setting("WAYLAND_DISPLAY")) {
        command_say("there is no display here; open the URL in a browser");
        return;
    }
    char *url = server_ticket_url(server);
    struct error error;
    if (!launch((char *[]){browser ? browser : "xdg-open", url, NULL}, true, &error))
        command_say("%s; open the URL in a browser", error.message);
    free(url);
}

static bool serve(const struct view_options *view, struct session *session, struct error *error) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL); // before the server's thread inherits the mask
    struct server *server = server_start(session, (uint16_t)view->port, error);
    if (!server)
        return false;
    progress_stop();
    puts(server_url(server));
    fflush(stdout);
    if (!view->stays_closed)
        open_browser(server);
    command_say("serving %s; Ctrl-C ends it", session->trace->name);
    int number;
    sigwait(&signals, &number);
    // A second signal need not wait for a slow answer.
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    server_stop(server);
    return true;
}

static bool show(struct reading *reading, struct error *error) {
    const struct view_options *view = (const struct view_options *)reading;
    const char *command = view->editor ? view->editor : setting("WICK_EDITOR");
    struct editor editor = {0};
    struct session session = {.trace = reading->selection.trace,
                              .base = reading_base(reading),
                              .source_map = reading->source_map,
                              .editor = command ? &editor : NULL};
    bool served =
        (!command || editor_parse(&editor, command, error)) && serve(view, &session, error);
    session_clear(&session);
    editor_clear(&editor);
    return served;
}

int view_run(const struct command *command, int argc, char **argv) {
    struct view_options view = {0};
    const struct option_group groups[] = {{"Options", options, &view}, {0}};
    return reading_run(command, groups, argc, argv, &view.reading, show);
}

#include "record/probes/uprobe_group.h"

#include "base/interner.h"
#include "base/text.h"
#include "record/perf/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/random.h>
#include <tracefs.h>
#include <unistd.h>

#define GROUP_PREFIX "wick_"

static const char CONTROL_FILE[] = "uprobe_events";

static int open_control(struct error *error) {
    if (!tracefs_reach(error))
        return -1;
    // Truncating it would remove everyone's probes.
    int control = tracefs_instance_file_open(NULL, CONTROL_FILE, O_RDWR | O_APPEND | O_CLOEXEC);
    if (control < 0)
        error_set(error, "%s cannot be opened (%m): %s", CONTROL_FILE,
                  errno == ENOENT ? "use a kernel with CONFIG_UPROBE_EVENTS" : "run as root");
    return control;
}

// The kernel takes each write as whole commands.
__attribute__((format(printf, 2, 3))) static bool command(int control, const char *format, ...) {
    char *line;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&line, format, arguments);
    va_end(arguments);
    if (length < 0)
        return false;
    bool is_taken = write(control, line, (size_t)length) == length;
    free(line);
    return is_taken;
}

static struct flock lock_of(uint32_t token) {
    return (struct flock){.l_type = F_WRLCK, .l_start = token, .l_len = 1};
}

// A lock does not show to the open file that holds it, so to that its own group looks abandoned.
static bool is_abandoned(int control, const char *event) {
    if (!text_starts_with(event, GROUP_PREFIX))
        return false;
    const char *pid = event + strlen(GROUP_PREFIX), *token = pid + strspn(pid, "0123456789");
    char *end;
    if (token == pid || *token != '_')
        return false;
    struct flock lock = lock_of((uint32_t)strtoul(token + 1, &end, 16));
    return *end == '/' && fcntl(control, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
}

// Removes the events whose names start with `prefix`, and that no other open file has locked.
static void remove_unlocked(int control, const char *prefix) {
    char *list = tracefs_instance_file_read(NULL, CONTROL_FILE, NULL), *rest = list;
    struct interner events = {0};
    // "p:GROUP/EVENT FILE:OFFSET FIELDS", once for each site
    for (char *line; (line = strsep(&rest, "\n"));) {
        line[strcspn(line, " ")] = '\0';
        if (text_starts_with(line, "p:") && text_starts_with(line + 2, prefix))
            interner_add(&events, line + 2);
    }
    ARRAY_EACH (event, events.texts)
        if (is_abandoned(control, *event))
            command(control, "-:%s\n", *event);
    interner_clear(&events);
    free(list);
}

void uprobe_group_sweep(void) {
    struct error unused;
    int control = open_control(&unused);
    if (control < 0)
        return;
    remove_unlocked(control, GROUP_PREFIX);
    close(control);
}

bool uprobe_group_open(struct uprobe_group *group, struct error *error) {
    group->control = open_control(error);
    if (group->control < 0)
        return false;
    uint32_t token = 0;
    bool has_token = getrandom(&token, sizeof token, 0) == sizeof token;
    struct flock lock = lock_of(token);
    if (!has_token || fcntl(group->control, F_OFD_SETLK, &lock) != 0) {
        error_set(error, "%s cannot be locked (%m)", CONTROL_FILE);
        close(group->control);
        return false;
    }
    snprintf(group->name, sizeof group->name, GROUP_PREFIX "%d_%08x", getpid(), token);
    return true;
}

void uprobe_group_close(struct uprobe_group *group) {
    remove_unlocked(group->control, group->name);
    close(group->control);
}

// By descriptor, since a path may hold spaces, belong to a container, or be gone.
bool uprobe_group_define(const struct uprobe_group *group, const char *event, int file,
                         uint64_t offset, uint64_t semaphore, const char *fields) {
    return command(group->control, "p:%s/%s /proc/self/fd/%d:0x%" PRIx64 "(0x%" PRIx64 ") %s\n",
                   group->name, event, file, offset, semaphore, fields);
}

void uprobe_group_remove(const struct uprobe_group *group, const char *event) {
    command(group->control, "-:%s/%s\n", group->name, event);
}

#include "record/code/jit_search.h"

#include "base/regular_file.h"
#include "record/code/mapped_files.h"
#include "record/proc_files.h"
#include "record/process_tree.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    CLOCK_SLACK_SECONDS = 2,
    FIELDS_BEFORE_START_TIME = 19, // in /proc/PID/stat, after the name
};

static void read_start(struct jit_search *search) {
    char text[1024];
    const char *field =
        proc_read(search->pid, "stat", text, sizeof text) ? strrchr(text, ')') : NULL;
    for (int skipped = 0; field && skipped <= FIELDS_BEFORE_START_TIME; skipped++)
        field = strchr(field + 1, ' ');
    struct timespec uptime;
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    if (field)
        search->started =
            time(NULL) - uptime.tv_sec + strtol(field, NULL, 10) / sysconf(_SC_CLK_TCK);
}

// The last number on its line is the pid in the innermost namespace.
static void read_inner_pid(struct jit_search *search) {
    char text[8192];
    char *line =
        proc_read(search->pid, "status", text, sizeof text) ? strstr(text, "\nNSpid:") : NULL;
    char *end = line ? strchr(line + 1, '\n') : NULL;
    const char *last = end ? memrchr(line, '\t', (size_t)(end - line)) : NULL;
    if (last)
        search->inner_pid = (uint32_t)strtoul(last, NULL, 10);
}

// Of a process that ended unseen, the files are taken to be those of wick's own user.
static void identify(struct jit_search *search) {
    if (!search->has_seen_process) {
        search->user = geteuid();
        search->inner_pid = search->pid;
    }
    if (!process_tree_status(search->pid, "Uid", &search->user) || search->has_seen_process)
        return;
    search->has_seen_process = true;
    read_start(search);
    read_inner_pid(search);
}

static const char *objection(const struct jit_search *search, const struct stat *status) {
    if (S_ISLNK(status->st_mode))
        return "it is a symbolic link";
    if (!S_ISREG(status->st_mode))
        return "it is not a regular file";
    // A server may write as root and then change its user, but must not have wick read root's
    // secrets.
    if (status->st_uid != search->user && (status->st_uid != 0 || !(status->st_mode & S_IROTH)))
        return "it belongs to another user than the program's";
    if (status->st_nlink > 1)
        return "it has a second name";
    return NULL;
}

// O_PATH opens nothing, so a device or a pipe in the file's place comes to no effect.
static int open_checked(const struct jit_search *search, struct recording *recording,
                        const char *path, const char *shown) {
    int handle = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC), file = -1;
    struct stat status;
    if (handle < 0)
        return -1;
    // What an earlier process with this pid has left is not worth a word.
    if (fstat(handle, &status) == 0 && status.st_mtime >= search->started - CLOCK_SLACK_SECONDS) {
        const char *refusal = objection(search, &status);
        file = refusal ? -1 : regular_file_reopen(handle, &status);
        if (file < 0)
            recording_note(recording, 0,
                           "generated code may have no names: %s was not read, since %s", shown,
                           refusal ? refusal : "wick may not open it");
    }
    close(handle);
    return file;
}

// The path is as the process sees it, for as long as /proc can say what that means.
static int open_for_process(const struct jit_search *search, struct recording *recording,
                            const char *path) {
    char folder[64], full[sizeof folder + PATH_MAX];
    snprintf(folder, sizeof folder, "/proc/%u/%s", search->pid, *path == '/' ? "root" : "cwd/");
    snprintf(full, sizeof full, "%s%s", access(folder, X_OK) == 0 ? folder : "", path);
    return open_checked(search, recording, full, path);
}

static bool is_jitdump(const char *path) {
    return fnmatch("jit-[0-9]*.dump", basename(path), 0) == 0;
}

void jit_search_try(struct jit_search *search, struct recording *recording, const char *path,
                    jit_search_visitor *visit, void *context) {
    if (!is_jitdump(path))
        return;
    identify(search);
    int file = open_for_process(search, recording, path);
    if (file >= 0)
        visit(context, file, WIRE_JITDUMP);
}

void jit_search_run(struct jit_search *search, struct recording *recording,
                    jit_search_visitor *visit, void *context) {
    bool is_first = !search->has_seen_process;
    identify(search);
    // Later mappings are reported as they are made.
    mapped_file_array mapped = {0};
    if (is_first && mapped_files_list(search->pid, &mapped))
        ARRAY_EACH (file, mapped)
            jit_search_try(search, recording, file->path, visit, context);
    mapped_files_clear(&mapped);
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%u.map", search->inner_pid);
    int file = open_for_process(search, recording, path);
    if (file >= 0)
        visit(context, file, WIRE_PERF_MAP);
}

#include "base/output_place.h"

#include "base/allocate.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 // as the kernel has it
};

struct walk {
    struct output_place *place;
    char *path;
    const char *rest;
    int links;
    bool is_planted;
};

static void enter(struct output_place *place, int folder) {
    close(place->folder);
    place->folder = folder;
}

// Takes over the path.
static void go_along(struct walk *walk, char *path) {
    if (*path == '/')
        enter(walk->place, open("/", O_PATH | O_CLOEXEC));
    free(walk->path);
    walk->rest = walk->path = path;
}

static bool look_at_name(struct output_place *place, int flags) {
    close(place->file);
    place->file = openat(place->folder, place->name, O_PATH | O_CLOEXEC | flags);
    return place->file >= 0 && fstat(place->file, &place->status) == 0;
}

static bool take_name(struct walk *walk) {
    walk->rest += strspn(walk->rest, "/");
    size_t length = strcspn(walk->rest, "/");
    if (length > NAME_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    *(char *)mempcpy(walk->place->name, length ? walk->rest : ".", length ? length : 1) = '\0';
    walk->rest += length;
    return true;
}

static bool is_planted(const struct output_place *place, bool is_last) {
    const struct stat *status = &place->status;
    if (!(S_ISLNK(status->st_mode) || S_ISFIFO(status->st_mode)) || status->st_uid == geteuid() ||
        status->st_uid == 0)
        return false;
    struct stat folder;
    return is_last || fstat(place->folder, &folder) != 0 || folder.st_mode & S_IWOTH;
}

// The links of /proc are the kernel's own, and their text is not always a path.
static bool is_in_proc(const struct output_place *place) {
    struct statfs system;
    return fstatfs(place->folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

static bool follow_link(struct walk *walk) {
    char target[PATH_MAX];
    ssize_t length = readlinkat(walk->place->file, "", target, sizeof target);
    if (length < 0)
        return false;
    go_along(walk, allocate_format("%.*s%s", (int)length, target, walk->rest));
    errno = ELOOP;
    return ++walk->links <= MOST_LINKS;
}

static bool walk_to_end(struct walk *walk) {
    struct output_place *place = walk->place;
    while (take_name(walk)) {
        bool is_last = !*walk->rest, in_proc = is_in_proc(place);
        if (!look_at_name(place, in_proc ? 0 : O_NOFOLLOW))
            return is_last && errno == ENOENT;
        walk->is_planted = !in_proc && is_planted(place, is_last);
        if (walk->is_planted)
            return false;
        if (S_ISLNK(place->status.st_mode)) {
            if (!follow_link(walk))
                return false;
        } else if (is_last) {
            place->is_open_already = in_proc;
            return true;
        } else {
            enter(place, place->file);
            place->file = -1;
        }
    }
    return false;
}

bool output_place_find(struct output_place *place, const char *path, struct error *error) {
    *place = (struct output_place){.folder = open(".", O_PATH | O_CLOEXEC), .file = -1};
    struct walk walk = {.place = place};
    go_along(&walk, allocate_copy(path));
    bool is_found = walk_to_end(&walk);
    if (walk.is_planted)
        error_set(error, "cannot write %s: %s is a %s that another user made", path, place->name,
                  S_ISLNK(place->status.st_mode) ? "symbolic link" : "pipe");
    else if (!is_found)
        error_set(error, "cannot write %s: %m", path);
    if (!is_found)
        output_place_close(place);
    free(walk.path);
    return is_found;
}

void output_place_close(struct output_place *place) {
    close(place->folder);
    close(place->file);
    place->folder = place->file = -1;
}

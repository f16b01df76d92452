#include "base/output_file.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    PRIVATE_MODE = 0600
};

// Elsewhere, as in /etc, a file of the user's could be more than the user asked for.
static bool give_to_sudo_user(int descriptor, int folder) {
    const char *user = getenv("SUDO_UID");
    struct stat status;
    return user && geteuid() == 0 && fstat(folder, &status) == 0 &&
           status.st_uid == strtoul(user, NULL, 10) &&
           fchown(descriptor, status.st_uid, status.st_gid) == 0;
}

// It is made beside its destination, because rename does not cross file systems.
static int open_temporary(struct output_file *file, mode_t mode) {
    uint32_t number;
    if (getrandom(&number, sizeof number, 0) != sizeof number)
        return -1;
    snprintf(file->temporary, sizeof file->temporary, ".wick-%08x", number);
    int descriptor = openat(file->place.folder, file->temporary,
                            O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_MODE);
    if (descriptor < 0) {
        *file->temporary = '\0';
        return -1;
    }
    fchmod(descriptor, mode); // some file systems have no modes, and the content matters more
    file->is_new = true;
    return descriptor;
}

static int open_directly(const struct output_place *place, mode_t mode) {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", place->file);
    bool is_regular = S_ISREG(place->status.st_mode);
    int descriptor = open(link, (is_regular ? O_RDWR | O_TRUNC : O_WRONLY) | O_NOCTTY | O_CLOEXEC);
    if (descriptor >= 0 && is_regular)
        fchmod(descriptor, mode);
    return descriptor;
}

static mode_t mode_for(const struct output_place *place, bool is_private) {
    if (is_private)
        return PRIVATE_MODE;
    if (place->file >= 0 && (place->status.st_uid == geteuid() || place->is_open_already))
        return place->status.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static int open_descriptor(struct output_file *file, bool is_private) {
    const struct output_place *place = &file->place;
    mode_t mode = mode_for(place, is_private);
    if (place->file < 0)
        return open_temporary(file, mode);
    if (!S_ISREG(place->status.st_mode) || place->is_open_already)
        return open_directly(place, mode);
    return faccessat(place->folder, place->name, W_OK, 0) == 0 ? open_temporary(file, mode) : -1;
}

// Not given away sooner, since root may still be reading it.
static bool close_stream(struct output_file *file) {
    if (file->is_new)
        give_to_sudo_user(fileno(file->stream), file->place.folder);
    bool is_closed = fclose(file->stream) == 0;
    file->stream = NULL;
    return is_closed;
}

static bool fail(struct output_file *file, struct error *error) {
    error_set(error, "cannot write %s: %m", file->name);
    output_file_discard(file);
    return false;
}

static bool open_file(struct output_file *file, const char *path, bool is_private,
                      struct error *error) {
    *file = (struct output_file){0};
    if (!output_place_find(&file->place, path, error))
        return false;
    file->name = path;
    int descriptor = open_descriptor(file, is_private);
    file->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (descriptor >= 0 && !file->stream)
        close(descriptor);
    return file->stream || fail(file, error);
}

bool output_file_open(struct output_file *file, const char *path, struct error *error) {
    return open_file(file, path, false, error);
}

bool output_file_open_private(struct output_file *file, const char *path, struct error *error) {
    return open_file(file, path, true, error);
}

static bool take_name(const struct output_file *file) {
    const struct output_place *place = &file->place;
    return !*file->temporary ||
           renameat(place->folder, file->temporary, place->folder, place->name) == 0;
}

bool output_file_put_in_place(struct output_file *file, struct error *error) {
    bool is_in_place =
        take_name(file) || error_set(error, "cannot replace %s: %m; the new file is %s, beside it",
                                     file->name, file->temporary);
    *file->temporary = '\0';
    return is_in_place;
}

bool output_file_keep(struct output_file *file, struct error *error) {
    if (fflush(file->stream) != 0 || ferror(file->stream))
        return fail(file, error);
    if (!close_stream(file) || !take_name(file))
        return fail(file, error);
    *file->temporary = '\0';
    output_file_discard(file);
    return true;
}

void output_file_discard(struct output_file *file) {
    if (file->stream)
        close_stream(file);
    if (*file->temporary)
        unlinkat(file->place.folder, file->temporary, 0);
    if (file->name)
        output_place_close(&file->place);
    *file = (struct output_file){0};
}

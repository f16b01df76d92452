#include "base/output_file.h"

#include "base/allocate.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static mode_t default_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

// It is made beside its destination, because rename does not cross file systems.
static FILE *open_temporary(struct output_file *file, mode_t mode) {
    if (!file->destination)
        file->destination = allocate_copy(file->name);
    int folder_length = (int)(basename(file->destination) - file->destination);
    char *temporary = allocate_format("%.*s.wick-XXXXXX", folder_length, file->destination);
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0) {
        free(temporary);
        return NULL;
    }
    file->temporary = temporary;
    fchmod(descriptor, mode); // some file systems have no modes, and the content matters more
    FILE *stream = fdopen(descriptor, "w");
    if (!stream)
        close(descriptor);
    return stream;
}

static bool fail(struct output_file *file, struct error *error) {
    error_set(error, "cannot write %s: %m", file->name);
    output_file_discard(file);
    return false;
}

static bool open_file(struct output_file *file, const char *path, bool is_private,
                      struct error *error) {
    *file = (struct output_file){.name = path};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        file->stream = fopen(path, "we");
    } else if (!exists || access(path, W_OK) == 0) {
        file->destination = is_private ? NULL : realpath(path, NULL);
        mode_t mode = is_private ? 0600 : exists ? status.st_mode & 0777 : default_mode();
        file->stream = open_temporary(file, mode);
    }
    return file->stream || fail(file, error);
}

bool output_file_open(struct output_file *file, const char *path, struct error *error) {
    return open_file(file, path, false, error);
}

bool output_file_open_private(struct output_file *file, const char *path, struct error *error) {
    return open_file(file, path, true, error);
}

bool output_file_put_in_place(struct output_file *file, struct error *error) {
    bool is_in_place =
        !file->temporary || rename(file->temporary, file->destination) == 0 ||
        error_set(error, "cannot replace %s: %m; the new file is %s", file->name, file->temporary);
    free(file->temporary);
    file->temporary = NULL;
    return is_in_place;
}

bool output_file_keep(struct output_file *file, struct error *error) {
    if (fflush(file->stream) != 0 || ferror(file->stream))
        return fail(file, error);
    bool is_closed = fclose(file->stream) == 0;
    file->stream = NULL;
    if (!is_closed || (file->temporary && rename(file->temporary, file->destination) != 0))
        return fail(file, error);
    free(file->temporary);
    free(file->destination);
    *file = (struct output_file){0};
    return true;
}

void output_file_discard(struct output_file *file) {
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->destination);
    *file = (struct output_file){0};
}

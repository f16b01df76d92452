#include "record/output.h"

#include "base/allocate.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_open(struct output *output, const char *path, struct error *error) {
    *output = (struct output){.descriptor = -1, .path = path};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    } else if (!exists || access(path, W_OK) == 0) {
        output->temporary = allocate_format("%s.XXXXXX", path);
        output->descriptor = mkostemp(output->temporary, O_CLOEXEC);
    }
    return output->descriptor >= 0 || error_set(error, "cannot write %s: %m", path);
}

bool output_put_in_place(struct output *output, struct error *error) {
    bool is_in_place = !output->temporary || rename(output->temporary, output->path) == 0 ||
                       error_set(error, "cannot replace %s: %m; the recording is in %s",
                                 output->path, output->temporary);
    free(output->temporary);
    output->temporary = NULL;
    return is_in_place;
}

void output_close(struct output *output) {
    if (output->descriptor >= 0) {
        close(output->descriptor);
        if (output->temporary)
            unlink(output->temporary);
    }
    free(output->temporary);
}

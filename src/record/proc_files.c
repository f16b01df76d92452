#include "record/proc_files.h"

#include "base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int proc_open(uint32_t pid, const char *name) {
    char path[96];
    snprintf(path, sizeof path, "/proc/%u/%s", pid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

FILE *proc_open_stream(uint32_t pid, const char *name) {
    int file = proc_open(pid, name);
    return file < 0 ? NULL : fdopen(file, "r");
}

size_t proc_read(uint32_t pid, const char *name, char *text, size_t room) {
    int file = proc_open(pid, name);
    ssize_t size = file < 0 ? 0 : read(file, text, room - 1);
    if (file >= 0)
        close(file);
    size_t length = size > 0 ? (size_t)size : 0;
    text[length] = '\0';
    return length;
}

size_t proc_read_thread(uint32_t pid, uint32_t tid, const char *name, char *text, size_t room) {
    char entry[64];
    snprintf(entry, sizeof entry, "task/%u/%s", tid, name);
    return proc_read(pid, entry, text, room);
}

bool proc_read_field(uint32_t pid, const char *name, const char *field, int base,
                     uint32_t *number) {
    FILE *file = proc_open_stream(pid, name);
    if (!file)
        return false;
    char *line = NULL;
    bool is_found = false;
    for (size_t room = 0; !is_found && getline(&line, &room, file) > 0;)
        is_found = text_starts_with(line, field) && line[strlen(field)] == ':';
    if (is_found)
        *number = (uint32_t)strtoul(line + strlen(field) + 1, NULL, base);
    free(line);
    fclose(file);
    return is_found;
}

#include "symbols/jit_file.h"

#include <unistd.h>

enum {
    CHUNK = 256 * 1024
};

static const uint64_t MAX_FILE_SIZE = 4ULL << 30;

uint64_t jit_reading_guess_time(const struct jit_reading *reading, uint64_t start, uint64_t size) {
    if (!jit_code_overlap(reading->code, start, size))
        return 0;
    uint64_t previous = reading->file->read_time;
    reading->file->has_guessed_times = true;
    return previous ? previous + (reading->clock->now - previous) / 2 : 0;
}

static void read_up_to(struct jit_reading reading) {
    struct jit_file *file = reading.file;
    char *bytes = allocate_resized(NULL, CHUNK + 1, 1);
    reading.bytes = bytes;
    for (uint64_t taken = 1;
         taken && file->offset < reading.file_size && !file->fault && !reading.code->is_full;
         file->offset += taken) {
        uint64_t left = reading.file_size - file->offset;
        ssize_t size =
            pread(file->descriptor, bytes, left < CHUNK ? left : CHUNK, (off_t)file->offset);
        if (size <= 0)
            break;
        bytes[size] = '\0';
        reading.size = (size_t)size;
        taken = file->format == WIRE_JITDUMP ? jitdump_read(&reading) : perf_map_read(&reading);
        if (!taken && size == CHUNK && file->format == WIRE_PERF_MAP)
            file->fault = "it has a line of more than 256 KiB";
    }
    free(bytes);
}

void jit_file_read(struct jit_file *file, struct jit_code *code, const struct jit_clock *clock) {
    struct stat status;
    if (file->fault || fstat(file->descriptor, &status) != 0)
        return;
    uint64_t size = (uint64_t)status.st_size;
    if (size > MAX_FILE_SIZE)
        file->fault = "it is larger than 4 GiB";
    if (size < file->offset) // it is being written afresh
        file->offset = 0;
    if (size > file->offset)
        read_up_to((struct jit_reading){file, code, clock, .file_size = size});
    file->read_time = clock->now;
}

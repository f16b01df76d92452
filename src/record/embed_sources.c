#include "record/embed_sources.h"

#include "base/map.h"
#include "base/source_file.h"
#include "trace/sources.h"
#include "trace/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void embed_file(const struct trace *trace, trace_string file, struct trace_writer *writer,
                       uint64_t max_size, struct embedding *result) {
    const char *path = trace_text(trace, file);
    const struct trace_source_file *known = sources_find_hash(trace, file);
    struct source_code code;
    struct error ignored;
    if (*path != '/' || !source_code_check_name(path, &ignored))
        return;
    if (!source_code_read(&code, path, &ignored)) {
        if (known && faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) != 0)
            ++*(errno == EACCES ? &result->closed : &result->changed);
        return;
    }
    if (known && known->hash != code.hash)
        result->changed++;
    else if (trace_writer_source_text(writer, file, code.text, max_size))
        result->stored++;
    else
        result->without_room++;
    source_code_clear(&code);
}

static bool append(const struct trace *trace, int descriptor, uint64_t max_size,
                   struct embedding *result, struct error *error) {
    size_t end_offset = trace->blocks.items[trace->blocks.count - 1].offset;
    struct trace_writer *writer = trace_writer_resume(descriptor, trace->name, end_offset);
    struct map seen = {0};
    // Stored machine code has lines in files that no frame names, and those have been hashed too.
    size_t frames = trace->frames.count;
    for (size_t row = 0; row < frames + trace->source_files.count; row++) {
        trace_string file = row < frames ? trace->frames.items[row].file
                                         : trace->source_files.items[row - frames].path;
        if (!map_get(&seen, file))
            embed_file(trace, file, writer, max_size ? max_size : UINT64_MAX, result);
        map_put(&seen, file, true);
    }
    map_clear(&seen);
    bool is_written = trace_writer_finish(writer, trace->end_time, error);
    result->size = trace_writer_size(writer);
    trace_writer_destroy(writer);
    return is_written;
}

bool embed_sources(const struct output_file *recording, const struct other_users *users,
                   uint64_t max_size, struct embedding *result, struct error *error) {
    *result = (struct embedding){0};
    int descriptor = fileno(recording->stream);
    struct trace *trace = trace_open_descriptor(descriptor, recording->name, false, error);
    if (!trace)
        return false;
    bool is_done = (trace->complete ||
                    error_set(error, "cannot embed sources: %s is cut off", recording->name)) &&
                   other_users_take_rights(users, error) &&
                   append(trace, descriptor, max_size, result, error);
    other_users_restore_rights(users);
    trace_close(trace);
    return is_done;
}

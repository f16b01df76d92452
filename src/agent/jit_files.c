#include "agent/jit_files.h"

#include "agent/channel.h"
#include "agent/jit_tables.h"
#include "agent/patch.h"
#include "agent/start.h"
#include "agent/state.h"
#include "agent/symbols.h"
#include "agent/text.h"
#include "wire/jitdump.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum {
    // Such a piece is machine code, which ends a load, and part of it may bypass the buffer.
    LARGE_PIECE = 256 * 1024
};

static bool is_redirected[WIRE_JIT_FORMAT_COUNT];
static _Atomic int jitdump_descriptor = -1;
static int (*original_open)(const char *path, int flags, int mode);
static size_t (*original_fwrite)(const void *items, size_t size, size_t count, FILE *stream);

static bool has_name(const char *path, const char *start, const char *end) {
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/')
        name--;
    const char *number = text_after(name, start), *rest = number;
    while (rest && *rest >= '0' && *rest <= '9')
        rest++;
    return rest != number && strcmp(rest, end) == 0;
}

static bool is_jitdump(const char *path) {
    return has_name(path, "jit-", ".dump");
}

static void send_file(enum wire_jit_format format, int descriptor) {
    if (agent_ensure_started())
        channel_send(MESSAGE_JIT_FILE, format, NULL, &descriptor, 1);
}

int jit_files_create(enum wire_jit_format format) {
    int descriptor = (int)SYSTEM_CALL(SYS_memfd_create, "wick-jit", MFD_CLOEXEC);
    if (descriptor >= 0)
        send_file(format, descriptor);
    return descriptor;
}

HOOK static int hook_open(const char *path, int flags, int mode) {
    if (!(flags & O_CREAT) || !path || !(is_jitdump(path) || has_name(path, "perf-", ".map")))
        return original_open(path, flags, mode);
    enum wire_jit_format format = is_jitdump(path) ? WIRE_JITDUMP : WIRE_PERF_MAP;
    int descriptor = is_redirected[format] ? jit_files_create(format) : -1;
    // The name can be foreseen, and the user did not ask for the file.
    if (descriptor < 0)
        descriptor = original_open(path, flags | (is_redirected[format] ? O_EXCL : 0), mode);
    if (format == WIRE_JITDUMP)
        jitdump_descriptor = descriptor;
    return descriptor;
}

// Whether the buffer holds whole records up to a load, or else what is not records: the header.
static bool is_due(const FILE *stream) {
    struct jitdump_record record = {.type = JITDUMP_CLOSE};
    size_t size = (size_t)(stream->_IO_write_ptr - stream->_IO_write_base), offset = 0;
    for (; offset + sizeof record <= size; offset += record.size) {
        memcpy(&record, stream->_IO_write_base + offset, sizeof record);
        if (record.size < sizeof record)
            return true;
    }
    return offset == size && record.type == JITDUMP_LOAD;
}

// A function comes in dozens of pieces, so doing without the buffer would slow Node's start by
// half.
HOOK static size_t hook_fwrite(const void *items, size_t size, size_t count, FILE *stream) {
    if (stream->_fileno != jitdump_descriptor || stream->_fileno < 0)
        return original_fwrite(items, size, count, stream);
    size_t written = original_fwrite(items, size, count, stream);
    if (size * count > LARGE_PIECE || is_due(stream))
        fflush(stream);
    return written;
}

static bool patch_libc(const char *name, void *hook, void **original) {
    struct symbol function = symbols_find_in(symbols_find("gnu_get_libc_version").module, name);
    return *original || !patch_entry(function.address, function.size, hook, original);
}

bool jit_files_intercept(enum wire_jit_format format, bool is_for_wick) {
    is_redirected[format] = is_for_wick;
    return patch_libc("open64", hook_open, (void **)&original_open) &&
           patch_libc("fwrite", hook_fwrite, (void **)&original_fwrite);
}

void jit_files_notice_mapping(int descriptor) {
    char link[32] = "/proc/self/fd/", path[PATH_MAX] = {0};
    char *digit = link + strlen(link);
    for (int rest = descriptor; rest >= 10; rest /= 10)
        digit++;
    for (int rest = descriptor; *digit != '/'; rest /= 10)
        *digit-- = (char)('0' + rest % 10);
    SYSTEM_CALL(SYS_readlink, link, path, sizeof path - 1);
    if (!is_jitdump(path) && !has_name(path, "jit-", ".dump (deleted)"))
        return;
    send_file(WIRE_JITDUMP, descriptor);
    // The runtimes that are intercepted are unwound without their tables.
    if (!original_open && agent_is_recording())
        jit_tables_follow(descriptor);
}

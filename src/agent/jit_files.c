#include "agent/jit_files.h"

#include "agent/channel.h"
#include "agent/patch.h"
#include "agent/start.h"
#include "agent/state.h"
#include "agent/symbols.h"
#include "agent/text.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static bool is_redirected[WIRE_JIT_FORMAT_COUNT];
static _Atomic int fresh_jitdump = -1;
static int (*original_open)(const char *path, int flags, int mode);
static int (*original_setvbuf)(FILE *stream, char *buffer, int mode, size_t size);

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
    if (descriptor < 0)
        descriptor = original_open(path, flags, mode);
    if (format == WIRE_JITDUMP)
        fresh_jitdump = descriptor;
    return descriptor;
}

HOOK static int hook_setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
    if (fresh_jitdump < 0 || stream->_fileno != fresh_jitdump)
        return original_setvbuf(stream, buffer, mode, size);
    fresh_jitdump = -1;
    return original_setvbuf(stream, NULL, _IONBF, 0);
}

static bool patch_libc(const char *name, void *hook, void **original) {
    struct symbol function = symbols_find_in(symbols_find("gnu_get_libc_version").module, name);
    return *original || !patch_entry(function.address, function.size, hook, original);
}

bool jit_files_intercept(enum wire_jit_format format, bool is_for_wick) {
    is_redirected[format] = is_for_wick;
    return patch_libc("open64", hook_open, (void **)&original_open) &&
           patch_libc("setvbuf", hook_setvbuf, (void **)&original_setvbuf);
}

void jit_files_notice_mapping(int descriptor) {
    char link[32] = "/proc/self/fd/", path[PATH_MAX] = {0};
    char *digit = link + strlen(link);
    for (int rest = descriptor; rest >= 10; rest /= 10)
        digit++;
    for (int rest = descriptor; *digit != '/'; rest /= 10)
        *digit-- = (char)('0' + rest % 10);
    SYSTEM_CALL(SYS_readlink, link, path, sizeof path - 1);
    if (is_jitdump(path) || has_name(path, "jit-", ".dump (deleted)"))
        send_file(WIRE_JITDUMP, descriptor);
}

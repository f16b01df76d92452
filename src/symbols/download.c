#include "symbols/download.h"

#include "symbols/namer.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define LIBRARY "libdebuginfod.so.1"

static __typeof__(debuginfod_begin) *begin;
static __typeof__(debuginfod_find_debuginfo) *find;
static __typeof__(debuginfod_end) *end;

static void load_library(void) {
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return;
    begin = dlsym(library, "debuginfod_begin");
    find = dlsym(library, "debuginfod_find_debuginfo");
    end = dlsym(library, "debuginfod_end");
}

const char *namer_debuginfod_obstacle(void) {
    const char *servers = getenv("DEBUGINFOD_URLS");
    if (!servers || !servers[0])
        return "DEBUGINFOD_URLS names no server";
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    return begin && find && end ? NULL : LIBRARY " cannot be loaded: install libdebuginfod1";
}

char *download_debug_file(struct debuginfod_client **client, const char *build_id) {
    if (!*client && !namer_debuginfod_obstacle())
        *client = begin();
    if (!*client)
        return NULL;
    char *path = NULL;
    int descriptor = find(*client, (const unsigned char *)build_id, 0, &path);
    if (descriptor < 0)
        return NULL;
    close(descriptor);
    return path;
}

void download_end(struct debuginfod_client *client) {
    if (client)
        end(client);
}

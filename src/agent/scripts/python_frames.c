#include "agent/scripts/python_frames.h"

#include "agent/scripts/interpreters.h"
#include "agent/state.h"

enum {
    COMPACT_ASCII = 0x60,
    MAX_SITES = 32,
    ARGUMENT_REACH = 256, // the bytes of code before a probe in which its arguments are made
};

struct python_string {
    char header[32];
    uint32_t state;
    void *wide;
    char letters[];
};

struct python_thread {
    char header[56];
    struct {
        uint8_t is_tracing;
        const struct python_frame *frame;
    } * loop;
};

static struct {
    const struct python_thread *(*thread)(void);
    const char *(*as_utf8)(struct python_string *string);
    void *(*encode)(struct python_string *string, const char *encoding, const char *errors);
    const char *(*letters_of)(void *bytes);
    void (*release)(void *object);
    void (*take_exception)(void **type, void **value, void **traceback);
    void (*put_exception)(void *type, void *value, void *traceback);
} python;

static uint64_t site_addresses[MAX_SITES];
static size_t site_count;

bool python_frames_import(const struct link_map *module) {
    const struct interpreter_import imports[] = {{"PyThreadState_Get", &python.thread},
                                                 {"PyUnicode_AsEncodedString", &python.encode},
                                                 {"PyBytes_AsString", &python.letters_of},
                                                 {"Py_DecRef", &python.release},
                                                 {"PyErr_Fetch", &python.take_exception},
                                                 {"PyErr_Restore", &python.put_exception},
                                                 {0}};
    return interpreters_import(module, imports);
}

const struct python_frame *python_running_frame(void) {
    return python.thread()->loop->frame;
}

static bool is_ascii(const struct python_string *string) {
    return (string->state & COMPACT_ASCII) == COMPACT_ASCII;
}

static bool is_probe_argument(const struct python_string *string, uint64_t caller) {
    for (size_t index = 0; index < site_count; index++) {
        const struct python_frame *frame =
            site_addresses[index] - caller < ARGUMENT_REACH ? python_running_frame() : NULL;
        if (frame && (string == frame->code->file || string == frame->code->name))
            return !is_ascii(string);
    }
    return false;
}

HOOK static const char *hook_as_utf8(struct python_string *string) {
    bool is_spared = is_probe_argument(string, (uint64_t)__builtin_return_address(0));
    return is_spared ? "?" : python.as_utf8(string);
}

const char *python_frames_guard(const struct link_map *module, const struct wire_probe_site *sites,
                                size_t count) {
    if (count > MAX_SITES)
        return "its probes have too many sites";
    for (site_count = 0; site_count < count; site_count++)
        site_addresses[site_count] = module->l_addr + sites[site_count].address;
    return interpreters_hook(module, "PyUnicode_AsUTF8", hook_as_utf8, (void *)&python.as_utf8);
}

struct python_text python_text_open(struct python_string *string) {
    if (is_ascii(string))
        return (struct python_text){string->letters, NULL};
    void *type, *value, *traceback; // generator.throw enters a function with one
    python.take_exception(&type, &value, &traceback);
    void *bytes = python.encode(string, "utf-8", "surrogateescape");
    python.put_exception(type, value, traceback);
    return (struct python_text){bytes ? python.letters_of(bytes) : "?", bytes};
}

void python_text_close(struct python_text text) {
    if (text.owner)
        python.release(text.owner);
}

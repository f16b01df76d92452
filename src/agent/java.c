#include "agent/java.h"

#include "agent/channel.h"
#include "agent/java_code.h"
#include "agent/runtime_options.h"
#include "agent/state.h"

#include <string.h>

#define OPTION "-XX:+PreserveFramePointer"

enum {
    JNI_VERSION_1_2 = 0x10002
};

// JavaVMOption and JavaVMInitArgs, as the JNI specification has them.
struct java_option {
    const char *text;
    void *extra;
};

struct java_arguments {
    int32_t version, count;
    struct java_option *options;
    uint8_t ignores_unknown;
};

void *java_original_create;

// The copy is never freed, as the launcher's own is not.
__attribute__((noinline)) static struct java_arguments *with_option(struct java_arguments *given) {
    if (!given || given->version < JNI_VERSION_1_2 || given->count < 0)
        return given;
    size_t size = (size_t)given->count * sizeof *given->options;
    struct java_arguments *copy = system_allocate(sizeof *copy + sizeof *copy->options + size);
    if (!copy)
        return given;
    *copy = *given;
    copy->count++;
    copy->options = (struct java_option *)(copy + 1);
    copy->options[0].text = OPTION;
    memcpy(copy->options + 1, given->options, size);
    runtime_options_report("Java", OPTION);
    return copy;
}

HOOK int java_create(void **machine, void **environment, void *arguments) {
    int (*create)(void **, void **, void *) = java_original_create;
    if (!agent_is_recording())
        return create(machine, environment, arguments);
    int failure = create(machine, environment, with_option(arguments));
    if (!failure && !java_code_follow(*machine))
        CHANNEL_NOTE(0, "Java methods have no names: this JVM does not report its code (JVMTI)");
    return failure;
}

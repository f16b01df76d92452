// The little of the JVM's tool interface that the agent uses. The specification fixes these numbers
// and layouts for good, and stating them here spares wick's build a JDK.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef int jvmti_function(void *tool, ...);
typedef jvmti_function *const *jvmti;

enum {
    JVMTI_VERSION_1 = 0x30010000,
    JNI_GET_ENV_SLOT = 6,

    JVMTI_SET_EVENT_NOTIFICATION_MODE = 2,
    JVMTI_DEALLOCATE = 47,
    JVMTI_GET_CLASS_SIGNATURE = 48,
    JVMTI_GET_SOURCE_FILE_NAME = 50,
    JVMTI_GET_METHOD_NAME = 64,
    JVMTI_GET_METHOD_DECLARING_CLASS = 65,
    JVMTI_GET_LINE_NUMBER_TABLE = 70,
    JVMTI_SET_EVENT_CALLBACKS = 122,
    JVMTI_GENERATE_EVENTS = 123,
    JVMTI_ADD_CAPABILITIES = 142,

    JVMTI_FIRST_EVENT = 50,
    JVMTI_METHOD_LOAD = 68,
    JVMTI_METHOD_UNLOAD = 69,
    JVMTI_STUB_LOAD = 70,

    JVMTI_CAPABILITY_WORDS = 4,
    JVMTI_SOURCE_FILES = 1 << 11,
    JVMTI_LINES = 1 << 12,
    JVMTI_METHOD_EVENTS = 1 << 27,

    JVMTI_INLINING = 2,
};

// Functions are numbered from 1. Each returns zero, or an error.
#define JVMTI_CALL(tool, number, ...) (*(tool))[(number)-1]((void *)(tool), __VA_ARGS__)

struct jvmti_line {
    int64_t start;
    int32_t line;
};

// The methods, innermost first, of the code that lies before `end`.
struct jvmti_stack {
    const char *end;
    int32_t depth;
    void **methods;
    int32_t *bytecodes;
};

// One of a list of records, of which the other kinds share only the first four fields.
struct jvmti_inlining {
    int32_t kind, major_version, minor_version;
    const struct jvmti_inlining *next;
    int32_t count;
    const struct jvmti_stack *stacks;
};

// NULL if the JavaVM has none.
static inline jvmti *jvmti_of(void *machine) {
    jvmti *tool = NULL;
    return (*(jvmti *)machine)[JNI_GET_ENV_SLOT](machine, &tool, JVMTI_VERSION_1) == 0 ? tool
                                                                                       : NULL;
}

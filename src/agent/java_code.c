#include "agent/java_code.h"

#include "agent/heap.h"
#include "agent/jit_files.h"
#include "agent/jvmti.h"
#include "wire/jitdump.h"

#include <elf.h>
#include <fcntl.h>

enum {
    MAX_METHODS = 1024, // in one compilation
    BUFFER_SIZE = 16 << 20,
};

struct method {
    void *id;
    int32_t line_count;
    struct jvmti_line *lines;
};

// The records of one event, which go out in one write because events come on any thread.
struct report {
    jvmti *tool;
    size_t method_count, size;
    bool has_overflowed;
    struct method methods[MAX_METHODS];
    char bytes[BUFFER_SIZE];
};

static int dump = -1;

static void add(struct report *report, const void *bytes, size_t size) {
    report->has_overflowed |= size > BUFFER_SIZE - report->size;
    if (report->has_overflowed)
        return;
    memcpy(report->bytes + report->size, bytes, size);
    report->size += size;
}

static void add_word(struct report *report, uint64_t value) {
    add(report, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

static void add_text(struct report *report, const char *text) {
    add(report, text, strlen(text) + 1);
}

static size_t begin_record(struct report *report) {
    add(report, &(struct jitdump_record){0}, sizeof(struct jitdump_record));
    return report->size - sizeof(struct jitdump_record);
}

static void end_record(struct report *report, size_t start, enum jitdump_type type) {
    struct timespec now;
    agent_clock_gettime(CLOCK_MONOTONIC, &now);
    struct jitdump_record record = {type, (uint32_t)(report->size - start),
                                    (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec};
    memcpy(report->bytes + start, &record, sizeof record);
}

// "Ljava/util/Map$Entry;" becomes java.util.Map$Entry.NAME, in java/util/Map.java.
static void add_names(struct report *report, const char *signature, const char *name,
                      const char *file) {
    size_t length = 0, folder = 0;
    for (signature += *signature == 'L'; signature[length] && signature[length] != ';'; length++) {
        add(report, signature[length] == '/' ? "." : signature + length, 1);
        folder = signature[length] == '/' ? length + 1 : folder;
    }
    add(report, ".", 1);
    add_text(report, name);
    add(report, signature, file ? folder : 0);
    add_text(report, file ? file : "");
}

// A query that fails, as for a class without debug data, leaves its result alone.
static void describe_method(struct report *report, struct method *method) {
    jvmti *tool = report->tool;
    void *class = NULL;
    char *signature = NULL, *name = NULL, *file = NULL;
    JVMTI_CALL(tool, JVMTI_GET_METHOD_NAME, method->id, &name, NULL, NULL);
    JVMTI_CALL(tool, JVMTI_GET_METHOD_DECLARING_CLASS, method->id, &class);
    JVMTI_CALL(tool, JVMTI_GET_CLASS_SIGNATURE, class, &signature, NULL);
    JVMTI_CALL(tool, JVMTI_GET_SOURCE_FILE_NAME, class, &file);
    JVMTI_CALL(tool, JVMTI_GET_LINE_NUMBER_TABLE, method->id, &method->line_count, &method->lines);
    add_names(report, signature ? signature : "", name ? name : "", file);
    JVMTI_CALL(tool, JVMTI_DEALLOCATE, signature);
    JVMTI_CALL(tool, JVMTI_DEALLOCATE, name);
    JVMTI_CALL(tool, JVMTI_DEALLOCATE, file);
}

// MAX_METHODS if there is no room for it.
static size_t number_of(struct report *report, void *id) {
    size_t number = 0;
    while (number < report->method_count && report->methods[number].id != id)
        number++;
    if (number == report->method_count && number < MAX_METHODS)
        report->methods[report->method_count++].id = id;
    return number;
}

// A method's entry has the bytecode index -1.
static int32_t line_of(const struct method *method, int64_t bytecode) {
    struct jvmti_line best = {-1, 0};
    for (int32_t index = 0; index < method->line_count; index++)
        if (method->lines[index].start <= (bytecode < 0 ? 0 : bytecode) &&
            method->lines[index].start > best.start)
            best = method->lines[index];
    return best.line;
}

static void add_stretch(struct report *report, const struct jvmti_stack *stack, const char *code) {
    add_word(report, (uint64_t)(stack->end - code));
    add_word(report, (uint64_t)stack->depth);
    for (int32_t frame = stack->depth; frame--;) {
        size_t number = number_of(report, stack->methods[frame]);
        add_word(report, number);
        add_word(report, number < MAX_METHODS
                             ? (uint64_t)line_of(&report->methods[number], stack->bytecodes[frame])
                             : 0);
    }
}

static void add_inlining(struct report *report, void *id, const char *code,
                         const struct jvmti_inlining *inlining) {
    while (inlining && inlining->kind != JVMTI_INLINING)
        inlining = inlining->next;
    int32_t count = inlining ? inlining->count : 0;
    number_of(report, id);
    for (int32_t index = 0; index < count; index++)
        for (int32_t frame = 0; frame < inlining->stacks[index].depth; frame++)
            number_of(report, inlining->stacks[index].methods[frame]);
    size_t start = begin_record(report);
    add_word(report, report->method_count);
    for (size_t number = 0; number < report->method_count; number++)
        describe_method(report, &report->methods[number]);
    for (int32_t index = 0; index < count; index++)
        add_stretch(report, &inlining->stacks[index], code);
    end_record(report, start, JITDUMP_INLINING);
    for (size_t number = 0; number < report->method_count; number++)
        JVMTI_CALL(report->tool, JVMTI_DEALLOCATE, report->methods[number].lines);
}

static void add_load(struct report *report, const char *name, const void *code, int32_t size) {
    size_t start = begin_record(report);
    struct jitdump_load load = {
        .mapped_at = (uint64_t)code, .address = (uint64_t)code, .size = (uint64_t)size};
    add(report, &load, sizeof load);
    add_text(report, name);
    add(report, code, (size_t)size);
    end_record(report, start, JITDUMP_LOAD);
}

static struct report *begin_report(jvmti *tool) {
    struct report *report = agent_is_recording() && !agent_process.header->is_stopped
                                ? system_allocate(sizeof *report)
                                : NULL;
    if (report)
        report->tool = tool;
    return report;
}

static void send_report(struct report *report) {
    if (report->has_overflowed || SYSTEM_CALL(SYS_write, dump, report->bytes, report->size) < 0)
        agent_process.header->lost_records++;
    SYSTEM_CALL(SYS_munmap, report, sizeof *report);
}

static void on_method(jvmti *tool, void *method, int32_t size, const char *code, int32_t map_length,
                      const void *map, const struct jvmti_inlining *inlining) {
    (void)map_length;
    (void)map;
    struct report *report = begin_report(tool);
    if (!report)
        return;
    heap_enter(); // what the JVM allocates to answer is not the program's
    add_inlining(report, method, code, inlining);
    heap_calls.is_inside = NULL;
    add_load(report, "", code, size);
    send_report(report);
}

static void on_unload(jvmti *tool, void *method, const void *code) {
    (void)method;
    struct report *report = begin_report(tool);
    if (!report)
        return;
    size_t start = begin_record(report);
    add(report, (const void *)&code, sizeof code);
    end_record(report, start, JITDUMP_UNLOAD);
    send_report(report);
}

static void on_stub(jvmti *tool, const char *name, const void *code, int32_t size) {
    struct report *report = begin_report(tool);
    if (!report)
        return;
    add_load(report, name, code, size);
    send_report(report);
}

static bool open_dump(void) {
    struct jitdump_header header = {JITDUMP_MAGIC, JITDUMP_VERSION, sizeof header,
                                    .machine = EM_X86_64};
    dump = jit_files_create(WIRE_JITDUMP);
    return SYSTEM_CALL(SYS_fcntl, dump, F_SETFL, O_APPEND) == 0 &&
           SYSTEM_CALL(SYS_write, dump, &header, sizeof header) == sizeof header;
}

bool java_code_follow(void *machine) {
    jvmti *tool = jvmti_of(machine);
    uint32_t capabilities[JVMTI_CAPABILITY_WORDS] = {JVMTI_SOURCE_FILES | JVMTI_LINES |
                                                     JVMTI_METHOD_EVENTS};
    void *callbacks[] = {[JVMTI_METHOD_LOAD - JVMTI_FIRST_EVENT] = on_method,
                         [JVMTI_METHOD_UNLOAD - JVMTI_FIRST_EVENT] = on_unload,
                         [JVMTI_STUB_LOAD - JVMTI_FIRST_EVENT] = on_stub};
    if (!tool || JVMTI_CALL(tool, JVMTI_ADD_CAPABILITIES, capabilities) || !open_dump() ||
        JVMTI_CALL(tool, JVMTI_SET_EVENT_CALLBACKS, callbacks, sizeof callbacks))
        return false;
    for (int event = JVMTI_METHOD_LOAD; event <= JVMTI_STUB_LOAD; event++)
        JVMTI_CALL(tool, JVMTI_SET_EVENT_NOTIFICATION_MODE, true, event, NULL);
    // For the code that is there already.
    JVMTI_CALL(tool, JVMTI_GENERATE_EVENTS, JVMTI_STUB_LOAD);
    JVMTI_CALL(tool, JVMTI_GENERATE_EVENTS, JVMTI_METHOD_LOAD);
    return true;
}

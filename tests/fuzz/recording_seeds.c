// Writes the recordings that fuzzing starts from into the current folder.
#include "fixtures/builder.h"
#include "fixtures/jit.h"
#include "fixtures/sample.h"
#include "fixtures/testing.h"
#include "trace/function_code.h"

#include <stdio.h>
#include <xxhash.h>

#define JULIA_STACK "/missing/libjulia-internal.so!jl_apply;*f@f.jl:2>g@array.jl:9"

static const struct seed_kind {
    const char *name, *source, *unit;
    enum trace_shape shape;
} system_kinds[] =
    {
        {KIND_OFF_CPU, "off-cpu", "nanoseconds", SHAPE_SPAN},
        {KIND_DISK, "io", "bytes", SHAPE_SPAN},
        {KIND_FAULTS, "faults", "count", SHAPE_EVENT},
        {KIND_PROBE_PREFIX "query", "probes", "nanoseconds", SHAPE_SPAN},
        {KIND_COUNTER, "scopes", "count", SHAPE_LEVEL},
        {0},
},
  runtime_kinds[] = {
      {KIND_GC, "gc", "nanoseconds", SHAPE_SPAN},
      {KIND_DISPATCH, "dispatch", "count", SHAPE_EVENT},
      {KIND_CONVERT, "dispatch", "count", SHAPE_EVENT},
      {KIND_COMPILE, "compile", "nanoseconds", SHAPE_SPAN},
      {KIND_SURVIVED, "objects", "bytes", SHAPE_EVENT},
      {0},
};

static byte_array recording_of(const struct seed_kind *kinds) {
    struct builder builder = builder_start();
    uint32_t context = builder_process(&builder, 100, "julia", "julia f.jl", 0, 100 * MS);
    uint32_t stacks[] = {builder_stack(&builder, JULIA_STACK),
                         builder_stack(&builder, "main;read")};
    for (; kinds->name; kinds++) {
        builder_source(&builder, kinds->source, "");
        uint32_t kind = builder_kind(&builder, kinds->name, kinds->unit, kinds->shape);
        for (uint64_t index = 0; index < COUNT_OF(stacks); index++) {
            uint64_t duration = kinds->shape == SHAPE_SPAN ? 9 * MS : 0;
            struct trace_event event = {index * 50 * MS,    duration, context,
                                        stacks[index],      9 * MS,   .count = 1 + index,
                                        .amount = stacks[0]};
            event.label = builder_text(&builder, index ? "futex" : "Tuple{typeof(f), Int64}");
            event.detail = builder_text(&builder, "full");
            trace_writer_event(builder.writer, kind, &event);
        }
    }
    return builder_bytes(&builder, 100 * MS);
}

static void add_source_text(struct builder *builder, const char *path, const char *text) {
    trace_string string = builder_text(builder, path);
    builder_row(builder, TABLE_SOURCE_FILES, trace_source_file, string,
                XXH3_64bits(text, strlen(text)));
    builder_flush(builder, 100 * MS);
    trace_writer_source_text(builder->writer, string, text, UINT64_MAX);
}

static byte_array counted_recording(void) {
    enum {
        START = 0x1000
    };
    static const char bytes[] = "\x85\xff\x74\x01\x90\xc3"; // test, jz over a nop, ret
    static const uint64_t offsets[] = {0, 2, 4, 5};
    struct builder builder = builder_start();
    builder_source(&builder, "instructions", "");
    uint32_t context = builder_process(&builder, 100, "app", "./app", 0, 100 * MS);
    uint32_t kinds[] = {builder_kind(&builder, KIND_INSTRUCTIONS, "count", SHAPE_EVENT),
                        builder_kind(&builder, KIND_JUMPS, "count", SHAPE_EVENT)};
    struct function_code code = {.is_counted = true};
    code.module = builder_row(&builder, TABLE_MODULES, trace_module,
                              .path = builder_text(&builder, "/missing/app"));
    function_code_set_name(&code, "f");
    function_code_add_range(&code, START, bytes, sizeof bytes - 1);
    function_code_add_target(&code, START * 2, "g");
    uint32_t place = 0;
    for (uint32_t index = 0; index < COUNT_OF(offsets); index++) {
        uint64_t address = START + offsets[index];
        place = function_code_add_place(&code, (struct code_place){place, "f", "", index});
        function_code_add_line(&code, address, place);
        uint32_t location =
            builder_row(&builder, TABLE_LOCATIONS, trace_location, code.module, address);
        struct trace_event event = {MS, .context = context, .weight = 10, .count = 10};
        event.stack = builder_row(&builder, TABLE_STACKS, trace_stack, 0, location);
        trace_writer_event(builder.writer, kinds[0], &event);
        event.label = index ? 0 : builder_text(&builder, LABEL_ENTRY);
        if (index < 2)
            trace_writer_event(builder.writer, kinds[1], &event);
    }
    function_code_sort(&code);
    function_code_write(&code, builder.writer, UINT64_MAX);
    function_code_clear(&code);
    add_source_text(&builder, "/missing/app.c", "int f(int x) {\n    return x;\n}\n");
    return builder_bytes(&builder, 100 * MS);
}

static void save(const char *name, byte_array bytes) {
    FILE *file = fopen(name, "we");
    if (!file || fwrite(bytes.items, bytes.count, 1, file) != 1 || fclose(file) != 0) {
        perror(name);
        exit(EXIT_FAILURE);
    }
    free(bytes.items);
}

int main(void) {
    save("sample.wick", sample_recording());
    save("jit.wick", jit_recording());
    save("system.wick", recording_of(system_kinds));
    save("runtime.wick", recording_of(runtime_kinds));
    save("counted.wick", counted_recording());
    return 0;
}

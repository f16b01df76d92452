// The part of function_reader.h that starts from a recording.
#include "symbols/function_reader.h"

#include "symbols/image_private.h"

#include <inttypes.h>

static struct image *open_module(const struct trace *trace, const struct trace_module *module,
                                 struct error *error) {
    const char *path = trace_text(trace, module->path);
    const char *build_id = trace_text(trace, module->build_id);
    bool is_vdso = strcmp(path, "[vdso]") == 0;
    struct image *image = NULL;
    if (*path != '/' && !is_vdso)
        error_set(error, "%s is not a file", *path ? path : "its code");
    else if (!*build_id)
        error_set(error, "%s had no build id, so it may have changed (link with --build-id)", path);
    else if (!(image = is_vdso ? image_open_vdso() : image_open_path(path)))
        error_set(error, "%s is gone, or cannot be read as an x86-64 ELF file", path);
    else if (strcmp(image_build_id(image), build_id) != 0)
        error_set(error, "%s has changed since the recording: its build id is another", path);
    else
        return image;
    image_close(image);
    return NULL;
}

// The recorder had a runtime's help with names and with relative paths; the frames show the result.
static void take_recorded_texts(const struct trace *trace, struct function_code *code) {
    for (uint32_t location = 1; location < trace->locations.count; location++) {
        const struct trace_frame *frame = &trace->frames.items[trace->frames_of[location].first];
        if (frame->type == FRAME_JIT && function_code_has_location(code, trace, location)) {
            function_code_rename(code, trace_text(trace, frame->function));
            break;
        }
    }
    ARRAY_EACH (place, code->places) {
        size_t length = *place->file == '/' ? 0 : strlen(place->file);
        const char *found = NULL;
        size_t matches = 0;
        for (size_t row = 1; length && row < trace->source_files.count; row++) {
            const char *path = trace_text(trace, trace->source_files.items[row].path);
            size_t start = strlen(path) - length;
            if (strlen(path) > length && path[start - 1] == '/' &&
                strcmp(path + start, place->file) == 0) {
                found = path;
                matches++;
            }
        }
        if (matches == 1)
            place->file = function_code_keep(code, found);
    }
}

bool function_reader_from_disk(const struct trace *trace, uint32_t module, uint64_t address,
                               struct function_code *code, struct error *error) {
    struct image *image = open_module(trace, &trace->modules.items[module], error);
    if (!image)
        return false;
    struct namer *namer = namer_create(false);
    bool is_read = function_reader_read(namer, image, address, code);
    if (is_read) {
        code->module = module;
        take_recorded_texts(trace, code);
    } else {
        function_code_clear(code);
        error_set(error, "%s has no function of a known size, up to %d MiB, at 0x%" PRIx64,
                  image->path, CODE_MOST_BYTES >> 20, address);
    }
    namer_destroy(namer);
    image_close(image);
    return is_read;
}

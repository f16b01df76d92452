#include "formats/tracers/bpftrace_maps.h"

#include "formats/scan.h"
#include "formats/tracers/printed_frame.h"

#include <inttypes.h>

struct slice bpftrace_clean_line(struct slice line) {
    return scan_trim(scan_from(line, line.text + (scan_starts_with(line, "^C") ? 2 : 0)));
}

// A stack does not say whose it is, but the kernel's start at one of few functions.
static bool is_kernel_entry(struct slice name) {
    static const char *const starts[] = {
        "entry_SYS",       "entry_INT80",      "ret_from_",      "asm_exc_",
        "asm_sysvec_",     "asm_common_inter", "common_startup", "secondary_startup",
        "apic_timer_inte", "async_page_fault", "el0t_",          "el0_",
    };
    for (size_t index = 0; index < COUNT_OF(starts); index++)
        if (scan_starts_with(name, starts[index]))
            return true;
    return printed_frame_is_in_kernel(name);
}

static struct slice without_offset(struct slice name) {
    const char *plus = scan_find_last(name, "+");
    if (plus && plus > name.text && scan_is_decimal(scan_from(name, plus + 1)))
        return scan_before(name, plus);
    return printed_frame_without_offset(name);
}

void bpftrace_add_frame(struct bpftrace_maps *maps, struct slice text) {
    struct import_frame frame = {.function = text};
    struct printed_frame printed;
    // A function may be called "add", and a type such as "face const" may stand before it.
    if (printed_frame_parse(text, &printed) &&
        (printed.address.length > 5 || printed.module.length)) {
        frame.function = printed.symbol.length ? printed.symbol : printed.address;
        frame.type = printed_frame_type(&printed);
        if (!scan_equals(printed.module, "[unknown]"))
            frame.module = printed.module;
    }
    if (is_kernel_entry(frame.function))
        frame.type = FRAME_KERNEL;
    // stackcollapse-bpftrace.pl takes the line as it is.
    frame.function =
        import_options(maps->key.import)->compat ? text : without_offset(frame.function);
    keyed_stack_add_frame(&maps->key, frame);
}

void bpftrace_add_entry(struct bpftrace_maps *maps, const char *map, struct import_weight weight,
                        bool is_histogram) {
    struct import *import = maps->key.import;
    uint32_t kind = import_kind(import, slice_of(map), QUANTITY_COUNT);
    // Scripts keep times and flags in maps too, which are not what the user came to see.
    if (!maps->has_default_kind && maps->key.frames.count) {
        import_set_default_kind(import, kind);
        maps->has_default_kind = true;
    }
    if (is_histogram && maps->key.frames.count && kind != maps->histogram_kind) {
        import_note_on(import, map, KEYED_HISTOGRAM_NOTE);
        maps->histogram_kind = kind;
    }
    import_sample(import, &(struct import_sample){.kind = kind,
                                                  .stack = keyed_stack_finish(&maps->key),
                                                  .weight = weight});
}

void bpftrace_finish(struct bpftrace_maps *maps) {
    if (maps->lost)
        import_note(maps->key.import, "bpftrace lost %" PRIu64 " events while it traced",
                    maps->lost);
}

#include "agent/julia/convert_runs.h"

#include "agent/channel.h"
#include "agent/julia/convert_bytes.h"
#include "agent/julia/hooks.h"
#include "agent/julia/print.h"
#include "agent/names.h"

#include <string.h>

enum {
    SITES_SIZE = 64 * 1024 * 1024
};

// The running conversion has not been counted yet. A call inside it may run others, so the code
// holds on to this over the call.
static _Thread_local bool is_uncounted;

const struct conversion_site *convert_site_make(const char *label, bool is_implicit) {
    static char *_Atomic memory;
    static _Atomic size_t used;
    char *none = NULL, *fresh = memory ? NULL : system_allocate(SITES_SIZE);
    if (fresh && !atomic_compare_exchange_strong(&memory, &none, fresh))
        SYSTEM_CALL(SYS_munmap, fresh, SITES_SIZE);
    size_t length = strlen(label), size = sizeof(struct conversion_site) + length + 1;
    size_t offset = atomic_fetch_add(&used, size);
    if (!memory || offset + size > SITES_SIZE) {
        if (offset <= SITES_SIZE)
            CHANNEL_NOTE(WIRE_DISPATCH, "some conversions are missing: no memory for their names");
        return NULL;
    }
    struct conversion_site *site = (struct conversion_site *)(memory + offset);
    site->is_implicit = is_implicit;
    site->is_dynamic = !length;
    for (size_t index = 0; index < length; index++)
        site->lacks_type |= label[index] == '?';
    memcpy(site->label, label, length + 1);
    return site;
}

void convert_site_explain(const struct conversion_site *site) {
    if (site->lacks_type)
        CHANNEL_NOTE_ONCE(WIRE_DISPATCH,
                          "a ? in a conversion is a type that this Julia forgets when it "
                          "inlines convert; Julia 1.12 keeps it");
}

static const char *print_dynamic(struct julia_text *text, const julia_value *arguments) {
    bool is_type = julia_is_type(arguments[0]);
    julia_print_text(julia_text_clear(text), is_type ? "convert(::Type{" : "convert(::");
    julia_print_type(text, is_type ? arguments[0] : julia_type_of(arguments[0]));
    julia_print_text(text, is_type ? "}, ::" : ", ::");
    julia_print_type(text, julia_type_of(arguments[1]));
    return julia_print_text(text, ")");
}

__attribute__((noinline)) static void report(const struct conversion_site *site,
                                             const julia_value *arguments, uint64_t count,
                                             uint64_t bytes, const void *hook_frame) {
    struct thread *thread = julia_hook_thread();
    if (!thread)
        return;
    struct julia_text text;
    const char *label = arguments ? print_dynamic(&text, arguments) : site->label;
    convert_site_explain(site);
    uint64_t fields[] = {names_number(thread, label, WIRE_NO_NAME), count, site->is_implicit,
                         bytes};
    thread_take_stack(thread, hook_frame);
    thread_write_with_stack(thread, RECORD_CONVERT, agent_stamp(), fields, 4);
}

HOOK void convert_run_begin(const struct conversion_site *site) {
    bool counts_all = agent_settings.flags & WIRE_CALLS;
    if (counts_all)
        report(site, NULL, 1, 0, __builtin_frame_address(0));
    is_uncounted = !counts_all;
}

uint64_t convert_run_before_call(void) {
    return convert_bytes_mark() | is_uncounted;
}

HOOK void convert_run_after_call(const struct conversion_site *site, uint64_t state,
                                 const julia_value *arguments) {
    bool was_uncounted = state & 1;
    uint64_t bytes = convert_bytes_since(state - was_uncounted);
    // A dynamic call that finds the type right already converts nothing.
    bool counts_anyway = site->is_dynamic && agent_settings.flags & WIRE_CALLS &&
                         julia_type_of(arguments[1]) != arguments[0];
    if (bytes || counts_anyway)
        report(site, arguments, was_uncounted || site->is_dynamic, bytes,
               __builtin_frame_address(0));
    is_uncounted = was_uncounted && !bytes;
}

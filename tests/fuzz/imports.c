#include "formats/importer.h"
#include "formats/tracers/compat.h"
#include "fuzz.h"

#undef NDEBUG // a failed assertion is what the fuzzer looks for
#include <assert.h>

void fuzz_import(struct fuzz_input *input, const struct importer *importer) {
    struct import_options options = {.importer = importer};
    options.salvage = fuzz_choose(input, 2);
    options.keeps_order = fuzz_choose(input, 2);
    if (!fuzz_choose(input, 3))
        options.compat = COMPAT_FLAMEGRAPH | fuzz_choose(input, COMPAT_ADDRESSES * 2);
    struct error error = {""};
    struct trace *trace = import_open(input->path, &options, &error);
    assert(trace || *error.message);
    if (trace)
        fuzz_ask(input, trace);
    if (trace && trace->import.base)
        fuzz_ask(input, trace->import.base);
    trace_close(trace);
}

// Julia's precompile statements, one for each signature, in the order of compilation.
#include "base/text.h"
#include "formats/exporter.h"
#include "formats/julia/julia_type.h"
#include "query/kinds.h"
#include "query/units.h"

#include <inttypes.h>

// A program seldom has a name for each package that its own packages load.
static const char naming_of_packages[] =
    "for m in Base.loaded_modules_array(); isdefined(@__MODULE__, nameof(m)) || "
    "Core.eval(@__MODULE__, :(const $(nameof(m)) = $m)); end\n";

struct statements {
    struct interner accepted, refused;
    bool name_packages;
    struct map unwritten; // counts, by the reason
};

static void add_statement(struct statements *statements, const char *text) {
    static const char call[] = "precompile(";
    struct julia_type_scan scan = {0};
    if (text_starts_with(text, call))
        scan = julia_type_scan(text + strlen(call));
    bool is_plain = scan.end && strcmp(scan.end, ")") == 0;
    interner_add(is_plain ? &statements->accepted : &statements->refused, text);
    statements->name_packages |= is_plain && scan.names_package;
}

static void gather(struct statements *statements, const struct selection *selection) {
    const struct trace *trace = selection->trace;
    ARRAY_EACH (tag, trace->tags) {
        const char *key = trace_text(trace, tag->key);
        if (!unit_is_selected(selection, tag->unit) || !tag->value)
            continue;
        if (strcmp(key, TAG_PRECOMPILE) == 0)
            add_statement(statements, trace_text(trace, tag->value));
        else if (strcmp(key, TAG_NO_PRECOMPILE) == 0)
            map_put(&statements->unwritten, tag->value,
                    map_get(&statements->unwritten, tag->value) + 1);
    }
}

// Julia numbers a script's closures as it meets them, so they may not exist when the file is run.
static void write_statement(FILE *stream, const char *text) {
    if (strstr(text, "Main.") && strstr(text, "var\"#"))
        fprintf(stream, "try %s catch end\n", text);
    else
        fprintf(stream, "%s\n", text);
}

static void say_what_is_left_out(struct export_job *job, const struct statements *statements) {
    job->caveats = caveats_make(job->selection, kind_source(KIND_COMPILE));
    MAP_EACH (entry, statements->unwritten)
        caveats_add(&job->caveats, "left out %" PRIu64 " compilation%s without a statement: %s",
                    entry->value, entry->value == 1 ? "" : "s",
                    trace_text(job->selection->trace, (trace_string)entry->key));
    size_t refused = statements->refused.texts.count;
    if (refused)
        caveats_add(&job->caveats,
                    "refused %zu statement%s with more than a type expression, which wick does not "
                    "record of Julia",
                    refused, refused == 1 ? "" : "s");
}

bool precompile_export(struct export_job *job, struct error *error) {
    struct statements statements = {0};
    gather(&statements, job->selection);
    job->count = statements.accepted.texts.count;
    bool has_any = job->count || statements.refused.texts.count;
    bool is_exported = has_any || kind_check(job->selection->trace, KIND_COMPILE, error);
    if (statements.name_packages)
        fputs(naming_of_packages, job->stream);
    ARRAY_EACH (text, statements.accepted.texts)
        write_statement(job->stream, *text);
    say_what_is_left_out(job, &statements);
    interner_clear(&statements.accepted);
    interner_clear(&statements.refused);
    map_clear(&statements.unwritten);
    return is_exported;
}

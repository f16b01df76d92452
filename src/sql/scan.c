#include "sql/scan.h"

struct sql_source sql_source_make(const struct selection *selection, enum trace_measure measure) {
    return (struct sql_source){.selection = selection,
                               .trace = selection->trace,
                               .measure = measure,
                               .caveats = caveats_make(selection, "")};
}

void sql_source_clear(struct sql_source *source) {
    caveats_clear(&source->caveats);
    interner_clear(&source->noted);
    for (enum site_rule rule = 0; rule < SITE_RULE_COUNT; rule++)
        site_finder_free(source->sites[rule]);
    stack_namer_free(source->namer);
    arena_clear(&source->paths);
    map_clear(&source->paths_by_stack);
    free(source->scratch.items);
    free(source->is_nested_conversion);
    free(source->waits.items);
    units_clear(&source->units);
}

void sql_source_note(struct sql_source *source, struct caveats caveats) {
    caveats_add_all(&source->caveats, &caveats);
    caveats_clear(&caveats);
}

bool sql_source_note_kind(struct sql_source *source, const char *kind) {
    size_t known = source->noted.texts.count;
    if (interner_add(&source->noted, kind) <= known)
        return false;
    sql_source_note(source, caveats_of_kind(source->selection, kind));
    return true;
}

void *sql_scan_state(struct sql_scan *scan, size_t size) {
    if (!scan->state)
        scan->state = allocate_zeroed(1, size);
    return scan->state;
}

void sql_scan_clear(struct sql_scan *scan) {
    if (scan->state && scan->table->release)
        scan->table->release(scan->state);
    free(scan->state);
    free(scan->bounds.kind);
    scan->state = NULL;
    scan->bounds = SQL_UNBOUNDED;
    scan->position = 0;
    scan->failed = false;
}

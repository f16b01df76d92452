#include "record/instructions/copy_records.h"

#include "record/instructions/copy_catalog.h"

static const struct wire_copies *list_of(const struct process *process,
                                         const struct module *module) {
    const struct copy_catalog *catalog = process->recording->copies;
    return catalog ? copy_catalog_list(catalog, module) : NULL;
}

void copy_records_unload(struct process *process, const struct module *module, uint64_t bias) {
    const struct wire_copies *list = list_of(process, module);
    size_t kept = 0;
    ARRAY_EACH (placed, process->code.copies)
        if (placed->list != list || placed->bias != bias)
            process->code.copies.items[kept++] = *placed;
    process->code.copies.count = kept;
}

void copy_play_copies(const struct played_record *record) {
    struct process *process = record->process;
    const struct module *module = modules_find(&process->recording->modules, record->words[0]);
    struct placed_copies placed = {list_of(process, module), record->words[2], record->words[1]};
    copy_records_unload(process, module, placed.bias); // a child has its parent's already
    if (placed.list)
        ARRAY_PUSH(process->code.copies, placed);
}

static void keep_code(struct recording *recording, const struct counted_function *function) {
    ARRAY(struct code_extent) ranges = {0};
    ARRAY_EACH (part, function->copy.parts)
        ARRAY_PUSH(ranges, {.address = part->address, .size = part->size});
    kept_code_add_counted(recording, function->module, function->address, ranges.items,
                          ranges.count);
    free(ranges.items);
}

void copy_play_copy(const struct played_record *record) {
    struct copy_catalog *catalog = record->process->recording->copies;
    if (!catalog || record->small >= catalog->functions.count)
        return;
    struct counted_function *function = &catalog->functions.items[record->small];
    if (record->rest_count) {
        copy_catalog_note(catalog, function->name, "not counted in %s: %.*s",
                          trace_writer_text(catalog->recording->writer, record->process->row.name),
                          (int)(record->rest_count * sizeof *record->rest),
                          (const char *)record->rest);
    } else if (!function->is_installed) {
        function->is_installed = true;
        keep_code(catalog->recording, function);
    }
}

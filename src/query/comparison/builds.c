#include "query/comparison/builds.h"

#include "base/text.h"

static void add_programs(struct interner *programs, const struct trace *trace) {
    ARRAY_EACH (process, trace->processes)
        interner_add(programs, trace_text(trace, process->name));
    ARRAY_EACH (frame, trace->frames)
        if (frame->type == FRAME_PROCESS)
            interner_add(programs, trace_text(trace, frame->function));
}

// The only program of `trace` that `other` lacks, or NULL.
static const char *own_program(const struct trace *trace, const struct trace *other) {
    struct interner programs = {0};
    add_programs(&programs, other);
    size_t shared = programs.texts.count;
    add_programs(&programs, trace);
    const char *own = NULL;
    if (programs.texts.count == shared + 1)
        ARRAY_EACH (text, trace->strings)
            if (strcmp(*text, programs.texts.items[shared]) == 0)
                own = *text;
    interner_clear(&programs);
    return own;
}

static void find_same_modules(struct builds *builds, const struct trace *base,
                              const struct trace *current) {
    struct interner ids = {0};
    ARRAY_EACH (module, base->modules)
        interner_add(&ids, trace_text(base, module->build_id));
    ARRAY_EACH (module, current->modules)
        if (interner_find(&ids, trace_text(current, module->build_id)))
            interner_add(&builds->same_modules, basename(trace_text(current, module->path)));
    interner_clear(&ids);
}

bool trace_has_source_files(const struct trace *trace) {
    ARRAY_EACH (frame, trace->frames)
        if (frame->file)
            return true;
    return false;
}

typedef ARRAY(uint32_t) file_list;

static file_list list_files(struct builds *builds, const struct trace *trace) {
    file_list files = {0};
    bool *is_listed = allocate_zeroed(trace->strings.count, sizeof *is_listed);
    ARRAY_EACH (frame, trace->frames) {
        if (frame->file && !is_listed[frame->file])
            ARRAY_PUSH(files, interner_add(&builds->files, trace_text(trace, frame->file)));
        is_listed[frame->file] = true;
    }
    free(is_listed);
    return files;
}

// The file and `folders` of its folders, or all of the path if it has no more.
static const char *ending(const char *path, size_t folders) {
    const char *start = path + strlen(path);
    while (start > path && (start[-1] != '/' || folders--))
        start--;
    return start;
}

// Pairs the files that are left, where their paths end alike.
static void pair_by_ending(struct builds *builds, const file_list *lists, bool *is_taken,
                           size_t folders) {
    struct interner endings = {0};
    struct map files = {0};
    ARRAY_EACH (file, lists[SIDE_CURRENT])
        if (!is_taken[*file])
            map_put(&files,
                    interner_add(&endings, ending(interner_text(&builds->files, *file), folders)),
                    *file);
    ARRAY_EACH (file, lists[SIDE_BASE]) {
        if (builds->partners[*file])
            continue;
        const char *end = ending(interner_text(&builds->files, *file), folders);
        builds->partners[*file] = (uint32_t)map_remove(&files, interner_add(&endings, end));
        is_taken[builds->partners[*file]] = true;
    }
    map_clear(&files);
    interner_clear(&endings);
}

static void pair_files(struct builds *builds, const struct trace *base,
                       const struct trace *current) {
    static const size_t folders[] = {SIZE_MAX, 4, 3, 2, 1, 0};
    file_list lists[SIDE_COUNT];
    lists[SIDE_BASE] = list_files(builds, base);
    lists[SIDE_CURRENT] = list_files(builds, current);
    size_t count = builds->files.texts.count + 1;
    builds->partners = allocate_zeroed(count, sizeof *builds->partners);
    bool *is_taken = allocate_zeroed(count, sizeof *is_taken);
    for (size_t step = 0; step < COUNT_OF(folders); step++)
        pair_by_ending(builds, lists, is_taken, folders[step]);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        builds->has_files[side] = lists[side].count;
        free(lists[side].items);
    }
    free(is_taken);
}

// A hash is of the file while it was recorded, which says nothing of a binary built before an edit.
// So it speaks only for code that was compiled during the run.
static void find_edited(struct builds *builds, const struct trace *base,
                        const struct trace *current) {
    struct map hashes = {0}, unchanged = {0};
    ARRAY_EACH (file, base->source_files)
        if (file->hash)
            map_put(&hashes, builds_file(builds, SIDE_BASE, trace_text(base, file->path)),
                    file->hash);
    ARRAY_EACH (file, current->source_files) {
        uint32_t number = builds_file(builds, SIDE_CURRENT, trace_text(current, file->path));
        if (file->hash && map_get(&hashes, number) == file->hash)
            map_put(&unchanged, file->path, true);
    }
    builds->may_be_edited = allocate_zeroed(builds->files.texts.count + 1, sizeof(bool));
    builds->may_be_edited[0] = true;
    ARRAY_EACH (frame, current->frames) {
        uint32_t module = current->locations.items[frame->location].module;
        const char *path = trace_text(current, current->modules.items[module].path);
        bool is_unedited = interner_find(&builds->same_modules, basename(path)) ||
                           (!current->modules.items[module].build_id && module &&
                            frame->type != FRAME_NATIVE && map_get(&unchanged, frame->file));
        if (frame->file && !is_unedited)
            builds->may_be_edited[builds_file(builds, SIDE_CURRENT,
                                              trace_text(current, frame->file))] = true;
    }
    map_clear(&hashes);
    map_clear(&unchanged);
}

struct builds builds_make(const struct trace *base, const struct trace *current) {
    struct builds builds = {.renamed = {own_program(base, current), own_program(current, base)}};
    if (!builds.renamed[SIDE_BASE] || !builds.renamed[SIDE_CURRENT])
        builds.renamed[SIDE_BASE] = builds.renamed[SIDE_CURRENT] = NULL;
    find_same_modules(&builds, base, current);
    pair_files(&builds, base, current);
    find_edited(&builds, base, current);
    return builds;
}

void builds_clear(struct builds *builds) {
    interner_clear(&builds->same_modules);
    interner_clear(&builds->files);
    free(builds->partners);
    free(builds->may_be_edited);
}

uint32_t builds_file(const struct builds *builds, enum side side, const char *path) {
    uint32_t file = interner_find(&builds->files, path);
    return side == SIDE_BASE && builds->partners[file] ? builds->partners[file] : file;
}

bool builds_keep_address(const struct builds *builds, const char *name) {
    const char *offset = strstr(name, "+0x");
    if (!offset)
        return false;
    char *module = allocate_format("%.*s", (int)(offset - name), name);
    bool is_same = interner_find(&builds->same_modules, module);
    free(module);
    return is_same;
}

char *builds_rename(const struct builds *builds, const char *name, bool is_command) {
    const char *old = builds->renamed[SIDE_BASE], *offset = strstr(name, "+0x");
    size_t end = is_command ? strcspn(name, " ") : offset ? (size_t)(offset - name) : strlen(name);
    size_t start = old && end >= strlen(old) ? end - strlen(old) : 0;
    if (!old || !text_starts_with(name + start, old) ||
        (start && (!is_command || name[start - 1] != '/')))
        return allocate_copy(name);
    return allocate_format("%.*s%s%s", (int)start, name, builds->renamed[SIDE_CURRENT], name + end);
}

#include "symbols/jit_function.h"

#include "base/text.h"
#include "symbols/function_reader.h"
#include "unwind/cursor.h"
#include "unwind/trampoline.h"
#include "wire/jitdump.h"

#define PYTHON_PREFIX "py::"
#define SAME_FILE "\xff"

enum {
    // V8 adds the size of an ELF header to the address of each line, for the sake of perf inject.
    V8_LINE_BIAS = 64,
    MAX_INLINING_DEPTH = 256,
};

struct title {
    struct named_frame frame;
    bool is_v8, has_false_lines;
};

static const char *without_scheme(const char *file) {
    return text_starts_with(file, "file:///") ? file + strlen("file://") : file;
}

// Cuts ":NUMBER" off the text.
static bool cut_number(char *text, uint32_t *number) {
    char *colon = strrchr(text, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
        return false;
    *number = (uint32_t)strtoul(colon + 1, NULL, 10);
    *colon = '\0';
    return true;
}

// Both a function's name, as in "get size", and a path may have spaces.
static char *space_before_file(char *text) {
    static const char *const starts[] = {" /", " file://", " node:", " ["};
    for (size_t index = 0; index < COUNT_OF(starts); index++)
        if (strstr(text, starts[index]))
            return strstr(text, starts[index]);
    return strrchr(text, ' ');
}

// "JS:*name file:line:column". The mark is the tier, and all tiers are one function to the user.
static bool read_v8_title(char *name, struct title *title) {
    static const char *const tags[] = {
        "JS:", "LazyCompile:", "Function:", "Script:", "Eval:", "InterpretedFunction:"};
    size_t tag = 0;
    while (tag < COUNT_OF(tags) && !text_starts_with(name, tags[tag]))
        tag++;
    if (tag == COUNT_OF(tags))
        return false;
    name += strlen(tags[tag]);
    title->is_v8 = true;
    // The tables of the lower tiers count in bytecode.
    title->has_false_lines = *name == '~' || *name == '^';
    name += strspn(name, "~^+*'");
    char *space = space_before_file(name);
    if (space && cut_number(space, &title->frame.line)) {
        cut_number(space, &title->frame.line);
        title->frame.file = space + 1;
        *space = '\0';
    }
    title->frame.function = *name ? name : "(anonymous)";
    return true;
}

static struct title read_title(char *name) {
    struct title title = {
        .frame = {.function = *name ? name : MARKER_UNKNOWN, .file = "", .type = FRAME_JIT}};
    if (read_v8_title(name, &title) || !text_starts_with(name, PYTHON_PREFIX))
        return title;
    title.frame.function = name + strlen(PYTHON_PREFIX);
    char *colon = strchr(name + strlen(PYTHON_PREFIX), ':');
    if (colon) {
        *colon = '\0';
        title.frame.file = colon + 1;
    }
    return title;
}

// A part ends with a NUL of its own, so the text is whole even where the cursor fails.
static const char *take_text(struct cursor *cursor) {
    const char *text = (const char *)cursor->next;
    cursor_take(cursor, strlen(text) + 1);
    return text;
}

// Where a table of lines has got to. `file` is NULL in code from a script that is not known.
struct line_source {
    const char *file;
    bool was_repeated;
};

static bool is_script_name(const char *text) {
    return strlen(text) > sizeof(void *) &&
           (*text == '/' || text_starts_with(text, "node:") || text_starts_with(text, "file:"));
}

// V8 names a script where inlining changes it. Node 20's writes the function's own script there
// whichever is meant, and may take the name from freed memory, so that only its length is right.
static void take_v8_file(struct cursor *cursor, const char *own, struct line_source *source) {
    const char *text = (const char *)cursor->next;
    bool is_own = strcmp(text, own) == 0, is_sound = is_own || is_script_name(text);
    cursor_take(cursor, strlen(is_sound ? text : own) + 1);
    bool has_left_own =
        source->file && strcmp(source->file, own) == 0 && (source->was_repeated || !is_sound);
    source->file = is_sound && !is_own ? text : has_left_own ? NULL : own;
}

static void take_file(struct cursor *cursor, const struct title *title,
                      struct line_source *source) {
    bool is_repeated = strcmp((const char *)cursor->next, SAME_FILE) == 0;
    if (is_repeated)
        take_text(cursor);
    else if (title->is_v8)
        take_v8_file(cursor, title->frame.file, source);
    else
        source->file = take_text(cursor);
    source->was_repeated = is_repeated;
}

struct line_walk {
    const struct title *title;
    struct cursor cursor;
    uint64_t start, count;
    struct line_source source;

    uint64_t offset; // from which the frame holds
    struct named_frame frame;
};

static struct line_walk walk_lines(struct jit_function *function, const struct title *title) {
    struct line_walk walk = {.title = title, .frame = title->frame};
    const uint8_t *bytes = jit_part_read(function, &function->lines);
    if (!bytes || title->has_false_lines)
        return walk;
    walk.cursor = cursor_at(bytes, function->lines.size, 0);
    walk.start = cursor_unsigned(&walk.cursor, 8) + (title->is_v8 ? V8_LINE_BIAS : 0);
    walk.count = cursor_unsigned(&walk.cursor, 8);
    return walk;
}

static bool next_line(struct line_walk *walk) {
    while (walk->count && !walk->cursor.failed) {
        walk->count--;
        walk->offset = cursor_unsigned(&walk->cursor, 8) - walk->start;
        walk->frame.line = (uint32_t)cursor_unsigned(&walk->cursor, 4);
        cursor_unsigned(&walk->cursor, 4);
        take_file(&walk->cursor, walk->title, &walk->source);
        walk->frame.file = walk->source.file;
        if (!walk->cursor.failed && walk->frame.line && walk->frame.file &&
            strnlen(walk->frame.file, JIT_MAX_NAME) < JIT_MAX_NAME)
            return true;
    }
    return false;
}

static struct named_frame find_line(struct jit_function *function, uint64_t offset,
                                    const struct title *title) {
    struct named_frame frame = title->frame;
    uint64_t best = 0;
    for (struct line_walk walk = walk_lines(function, title); next_line(&walk);) {
        if (walk.offset <= offset && walk.offset >= best) {
            best = walk.offset;
            frame = walk.frame;
        }
    }
    return frame;
}

static void add_stretch(struct cursor stretch, const jit_frames *functions, jit_frames *frames) {
    for (size_t depth = 0; cursor_has_more(&stretch) && depth < MAX_INLINING_DEPTH; depth++) {
        uint64_t number = cursor_unsigned(&stretch, 4);
        if (number >= functions->count)
            return;
        struct named_frame frame = functions->items[number];
        frame.line = (uint32_t)cursor_unsigned(&stretch, 4);
        frame.type = depth ? FRAME_INLINED : FRAME_JIT;
        ARRAY_PUSH(*frames, frame);
    }
}

// Leaves the cursor at the first stretch.
static jit_frames read_inlined_functions(struct jit_function *function, struct cursor *cursor) {
    const uint8_t *bytes = jit_part_read(function, &function->inlining);
    jit_frames functions = {0};
    *cursor = cursor_at(bytes ? bytes : (const uint8_t *)"", function->inlining.size, 0);
    for (uint64_t count = cursor_unsigned(cursor, 4); count && !cursor->failed; count--) {
        const char *name = take_text(cursor);
        ARRAY_PUSH(functions, {name, take_text(cursor), 0, FRAME_JIT});
    }
    return functions;
}

// False if it adds nothing.
static bool add_inlining(struct jit_function *function, uint64_t offset, jit_frames *frames) {
    struct cursor cursor;
    jit_frames functions = read_inlined_functions(function, &cursor);
    size_t before = frames->count;
    while (cursor_has_more(&cursor) && frames->count == before) {
        uint64_t end = cursor_unsigned(&cursor, 4);
        struct cursor stretch = cursor_take(&cursor, 8 * cursor_unsigned(&cursor, 4));
        if (offset < end)
            add_stretch(stretch, &functions, frames);
    }
    if (frames->count == before && functions.count)
        ARRAY_PUSH(*frames, functions.items[0]);
    free(functions.items);
    return frames->count > before;
}

void jit_function_name(struct jit_function *function, uint64_t offset, struct arena *texts,
                       jit_frames *frames) {
    if (add_inlining(function, offset, frames))
        return;
    struct title title = read_title(arena_copy(texts, function->name, strlen(function->name)));
    struct named_frame frame = find_line(function, offset, &title);
    frame.file = without_scheme(frame.file);
    ARRAY_PUSH(*frames, frame);
}

static uint32_t add_place(struct function_code *code, struct named_frame frame) {
    frame.file = without_scheme(frame.file);
    return function_reader_add_frames(code, (struct named_frames){&frame, 1});
}

static bool describe_inlining(struct jit_function *function, uint64_t start,
                              struct function_code *code) {
    struct cursor cursor;
    jit_frames functions = read_inlined_functions(function, &cursor), frames = {0};
    uint64_t offset = 0;
    while (cursor_has_more(&cursor) && offset < function->size) {
        uint64_t end = cursor_unsigned(&cursor, 4);
        frames.count = 0;
        add_stretch(cursor_take(&cursor, 8 * cursor_unsigned(&cursor, 4)), &functions, &frames);
        if (end <= offset || !frames.count)
            continue;
        function_code_add_line(
            code, start + offset,
            function_reader_add_frames(code, (struct named_frames){frames.items, frames.count}));
        offset = end;
    }
    if (functions.count) {
        function_code_set_name(code, functions.items->function);
        function_code_add_line(code, start + offset, add_place(code, *functions.items));
    }
    free(frames.items);
    free(functions.items);
    return functions.count;
}

void jit_function_describe(struct jit_function *function, uint64_t start,
                           struct function_code *code) {
    if (describe_inlining(function, start, code))
        return;
    char *name = allocate_copy(function->name);
    struct title title = read_title(name);
    struct map places = {0}; // by offset: of two entries for one, the later holds
    function_code_set_name(code, title.frame.function);
    map_put(&places, 0, add_place(code, title.frame));
    for (struct line_walk walk = walk_lines(function, &title); next_line(&walk);)
        if (walk.offset < function->size)
            map_put(&places, walk.offset, add_place(code, walk.frame));
    MAP_EACH (entry, places)
        function_code_add_line(code, start + entry->key, (uint32_t)entry->value);
    map_clear(&places);
    free(name);
}

bool jit_function_find_row(struct jit_function *function, uint64_t offset, struct cfi_row *row) {
    if (text_starts_with(function->name, PYTHON_PREFIX) &&
        trampoline_row_by_size(function->size, offset, row))
        return true;
    struct cfi_table table = {.data = jit_part_read(function, &function->unwind_table),
                              .address = jitdump_table_address(0, function->size)};
    table.size = function->unwind_table.size;
    return table.data && cfi_find_row(&table, offset, row);
}

#include "record/code/naming.h"

#include "base/interner.h"
#include "base/source_file.h"
#include "base/text.h"
#include "symbols/function_reader.h"
#include "symbols/julia_sources.h"
#include "symbols/namer.h"

#include <pthread.h>
#include <xxhash.h>

enum {
    BATCH_SIZE = 32
};

typedef ARRAY(struct naming_request) request_array;

// Rows whose strings are still text, since only the recorder's thread may use the writer.
struct answers {
    struct arena text;
    size_t request_count;
    ARRAY(struct frame_answer {
        uint32_t location;
        struct named_frame frame;
    })
    frames;
    ARRAY(struct module_answer {
        struct module *module;
        uint32_t flags;
        const char *package;
    })
    modules;
    ARRAY(struct source_answer {
        const char *path;
        uint64_t hash;
    })
    sources;
};

struct naming {
    pthread_t thread;
    bool has_thread;
    request_array gathered;
    size_t backlog;

    pthread_mutex_t lock; // of the next five
    pthread_cond_t changed;
    request_array requests;
    struct answers answers;
    bool is_working, is_closing;

    struct namer *namer; // the rest is the naming thread's
    struct map module_flags;
    struct interner hashed_sources;
    struct map found_sources; // by a hash of the folder and the file
};

static const char *keep(struct naming *naming, const char *text) {
    return arena_copy(&naming->answers.text, text, strlen(text));
}

static void describe_source(struct naming *naming, const char *path) {
    size_t known = naming->hashed_sources.texts.count;
    uint64_t hash;
    if (interner_add(&naming->hashed_sources, path) <= known || !source_file_hash(path, &hash))
        return;
    pthread_mutex_lock(&naming->lock);
    ARRAY_PUSH(naming->answers.sources, {keep(naming, path), hash});
    pthread_mutex_unlock(&naming->lock);
}

// What a module lacks may come to light with any of its addresses.
static void describe_module(struct naming *naming, struct module *module) {
    uint32_t flags =
        module->image && !module->is_generated ? namer_flags(naming->namer, module->image) : 0;
    if (flags == map_get(&naming->module_flags, (uint64_t)module) || !flags)
        return;
    map_put(&naming->module_flags, (uint64_t)module, flags);
    const char *package = namer_debug_package(naming->namer, module->image);
    pthread_mutex_lock(&naming->lock);
    ARRAY_PUSH(naming->answers.modules, {module, flags, keep(naming, package)});
    pthread_mutex_unlock(&naming->lock);
}

static const char *find_source(struct naming *naming, const char *sources, const char *file) {
    if (!sources)
        return file;
    uint64_t key = XXH3_64bits_withSeed(file, strlen(file), (uint64_t)sources);
    if (!map_get(&naming->found_sources, key))
        map_put(&naming->found_sources, key, (uint64_t)julia_source_path(sources, file));
    return map_get_pointer(&naming->found_sources, key);
}

// Julia gives a function's signature to the wrapper that unboxes its arguments too.
bool naming_takes_runtime_name(const char *runtime_name, const char *function) {
    return runtime_name && *runtime_name && !text_starts_with(function, "jfptr");
}

static void answer(struct naming *naming, const struct naming_request *request) {
    struct image *image = request->module->image;
    struct named_frames named = image ? namer_name(naming->namer, image, request->address)
                                      : namer_name_kernel(naming->namer, request->address);
    // A call of wick.h is inlined into its caller, and is no part of the program.
    while (named.count > 1 && strcmp(basename(named.frames[named.count - 1].file), "wick.h") == 0)
        named.count--;
    for (size_t index = 0; index < named.count; index++)
        describe_source(naming, find_source(naming, request->sources, named.frames[index].file));
    pthread_mutex_lock(&naming->lock);
    for (size_t index = 0; index < named.count; index++) {
        struct named_frame frame = named.frames[index];
        if (!index && naming_takes_runtime_name(request->function, frame.function)) {
            frame.function = request->function;
            frame.type = FRAME_JIT;
        }
        frame.function = keep(naming, frame.function);
        frame.file = keep(naming, find_source(naming, request->sources, frame.file));
        ARRAY_PUSH(naming->answers.frames, {request->location, frame});
    }
    naming->answers.request_count++;
    pthread_mutex_unlock(&naming->lock);
    describe_module(naming, request->module);
}

static void answer_code(struct naming *naming, struct code_request *request) {
    struct function_code *code = &request->code;
    if (request->module &&
        !function_reader_read(naming->namer, request->module->image, request->address, code))
        return;
    ARRAY_EACH (target, request->targets)
        function_reader_name_target(naming->namer, target->module->image, target->address,
                                    target->target, code);
    ARRAY_EACH (place, code->places) {
        if (!*place->file)
            continue;
        place->file = function_code_keep(code, find_source(naming, request->sources, place->file));
        describe_source(naming, place->file);
    }
    request->is_done = true;
}

// Called, and returns, with the lock held.
static void answer_requests(struct naming *naming) {
    request_array requests = naming->requests;
    naming->requests = (request_array){0};
    naming->is_working = true;
    pthread_mutex_unlock(&naming->lock);
    ARRAY_EACH (request, requests) {
        if (request->location)
            answer(naming, request);
        else if (request->code)
            answer_code(naming, request->code);
        else if (request->module)
            namer_name(naming->namer, request->module->image, request->address);
        else
            describe_source(naming, request->sources);
    }
    free(requests.items);
    pthread_mutex_lock(&naming->lock);
    naming->is_working = false;
    pthread_cond_broadcast(&naming->changed);
}

static void *work(void *argument) {
    struct naming *naming = argument;
    // A batch thread never preempts the program when it wakes.
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    pthread_mutex_lock(&naming->lock);
    while (!naming->is_closing) {
        if (naming->requests.count)
            answer_requests(naming);
        else
            pthread_cond_wait(&naming->changed, &naming->lock);
    }
    pthread_mutex_unlock(&naming->lock);
    return NULL;
}

struct naming *naming_create(bool debuginfod) {
    struct naming *naming = allocate_zeroed(1, sizeof *naming);
    pthread_mutex_init(&naming->lock, NULL);
    pthread_cond_init(&naming->changed, NULL);
    naming->namer = namer_create(debuginfod);
    naming->has_thread = pthread_create(&naming->thread, NULL, work, naming) == 0;
    return naming;
}

static void free_answers(struct answers *answers) {
    arena_clear(&answers->text);
    free(answers->frames.items);
    free(answers->modules.items);
    free(answers->sources.items);
}

// wick exits next, and libdw takes longer to free its tables than the file does to finish. This
// tells a leak checker so.
__attribute__((used)) static struct namer *left_to_exit;

void naming_destroy(struct naming *naming) {
    pthread_mutex_lock(&naming->lock);
    naming->is_closing = true;
    pthread_cond_broadcast(&naming->changed);
    pthread_mutex_unlock(&naming->lock);
    if (naming->has_thread)
        pthread_join(naming->thread, NULL);
    left_to_exit = naming->namer;
    map_clear(&naming->module_flags);
    interner_clear(&naming->hashed_sources);
    MAP_EACH (entry, naming->found_sources)
        free((char *)entry->value);
    map_clear(&naming->found_sources);
    free_answers(&naming->answers);
    free(naming->requests.items);
    free(naming->gathered.items);
    free(naming);
}

// Called with the lock held.
static void hand_over(struct naming *naming) {
    ARRAY_EACH (request, naming->gathered)
        ARRAY_PUSH(naming->requests, *request);
    naming->gathered.count = 0;
    if (naming->requests.count)
        pthread_cond_broadcast(&naming->changed);
}

void naming_request(struct naming *naming, struct naming_request request) {
    ARRAY_PUSH(naming->gathered, request);
    naming->backlog++;
    // A short program may be over before the next exchange, and its names take longer than it does.
    if (naming->gathered.count < BATCH_SIZE)
        return;
    pthread_mutex_lock(&naming->lock);
    hand_over(naming);
    pthread_mutex_unlock(&naming->lock);
}

void naming_prepare(struct naming *naming, struct module *module, uint64_t address) {
    ARRAY_PUSH(naming->gathered, {.module = module, .address = address});
    pthread_mutex_lock(&naming->lock);
    hand_over(naming);
    pthread_mutex_unlock(&naming->lock);
}

void naming_request_source(struct naming *naming, const char *path) {
    ARRAY_PUSH(naming->gathered, {.sources = path});
}

void naming_request_code(struct naming *naming, struct code_request *request) {
    ARRAY_PUSH(naming->gathered, {.code = request});
    pthread_mutex_lock(&naming->lock);
    hand_over(naming);
    pthread_mutex_unlock(&naming->lock);
}

size_t naming_backlog(const struct naming *naming) {
    return naming->backlog;
}

static void write_answers(const struct answers *answers, struct trace_writer *writer) {
    ARRAY_EACH (named, answers->frames) {
        struct trace_frame row = {
            .location = named->location, .line = named->frame.line, .type = named->frame.type};
        row.file = trace_writer_string(writer, named->frame.file);
        row.function = trace_writer_string(writer, named->frame.function);
        trace_writer_row(writer, TABLE_FRAMES, &row);
    }
    ARRAY_EACH (described, answers->modules) {
        struct trace_module *row = &described->module->row;
        row->flags = described->flags;
        row->debug_package = trace_writer_string(writer, described->package);
        trace_writer_row(writer, TABLE_MODULES, row);
    }
    ARRAY_EACH (source, answers->sources) {
        struct trace_source_file row = {trace_writer_string(writer, source->path), source->hash};
        trace_writer_row(writer, TABLE_SOURCE_FILES, &row);
    }
}

void naming_exchange(struct naming *naming, struct trace_writer *writer, bool wait) {
    pthread_mutex_lock(&naming->lock);
    hand_over(naming);
    if (wait && !naming->has_thread)
        answer_requests(naming);
    while (wait && (naming->requests.count || naming->is_working))
        pthread_cond_wait(&naming->changed, &naming->lock);
    struct answers answers = naming->answers;
    naming->answers = (struct answers){0};
    pthread_mutex_unlock(&naming->lock);

    write_answers(&answers, writer);
    naming->backlog -= answers.request_count;
    free_answers(&answers);
}

// Finds the specialization that a function of the system image or a package image was compiled for.
// Julia keeps both lists for its backtraces, and never frees them.
#include "agent/code_questions.h"
#include "agent/julia/code.h"
#include "agent/julia/library.h"
#include "agent/julia/print.h"
#include "agent/state.h"

#include <dlfcn.h>

enum {
    MAX_IMAGES = 8192,
    CLONE_NUMBER_MASK = 0x7fffffff,
    FIRST_VERSION_WITH_POINTERS = 11,
};

// jl_image_fptrs_t. A clone is a copy of a function for a newer processor.
struct functions {
    uint32_t count;
    const void *places;
    uint32_t clone_count;
    const void *clone_places;
    const uint32_t *clone_numbers;
};

struct image {
    _Atomic uint64_t start; // of the module; set last
    uint64_t base;          // places are 32-bit offsets from here; without it, they are pointers
    struct functions functions;
    const julia_value *codes;
    size_t code_count;
    uint32_t *index; // a hash table of positions from 1, made for the first question
    size_t index_size;
};

static struct image images[MAX_IMAGES];
static _Atomic size_t image_count;
static void (*register_functions)(uint64_t start, const void *functions, const julia_value *codes,
                                  size_t count);

// The clones' positions follow the functions'.
static uint64_t address_at(const struct image *image, size_t position) {
    const struct functions *functions = &image->functions;
    bool is_clone = position >= functions->count;
    const void *places = is_clone ? functions->clone_places : functions->places;
    position -= is_clone ? functions->count : 0;
    return image->base ? image->base + (uint64_t)((const int32_t *)places)[position]
                       : ((const uint64_t *)places)[position];
}

static uint32_t *probe(const struct image *image, uint64_t address) {
    size_t place = (address * 0x9e3779b97f4a7c15U >> 32) * image->index_size >> 32;
    while (image->index[place] && address_at(image, image->index[place] - 1) != address)
        place = place + 1 < image->index_size ? place + 1 : 0;
    return &image->index[place];
}

static void make_index(struct image *image) {
    uint32_t count = image->functions.count + image->functions.clone_count;
    image->index_size = 2 * (size_t)count + 1;
    image->index = system_allocate(image->index_size * sizeof *image->index);
    for (uint32_t position = 0; image->index && position < count; position++)
        *probe(image, address_at(image, position)) = position + 1;
}

static julia_value find_code(struct image *image, uint64_t function) {
    if (!image->index)
        make_index(image);
    size_t position = image->index ? *probe(image, function) : 0;
    if (!position--)
        return NULL;
    const struct functions *functions = &image->functions;
    if (position >= functions->count)
        position = functions->clone_numbers[position - functions->count] & CLONE_NUMBER_MASK;
    return position < image->code_count ? image->codes[position] : NULL;
}

static const char *name_function(uint64_t function) {
    static struct julia_text text;
    struct dl_find_object module;
    if (_dl_find_object((void *)function, &module) != 0)
        return NULL;
    for (size_t number = 0; number < image_count && number < MAX_IMAGES; number++) {
        if (images[number].start != (uint64_t)module.dlfo_map_start)
            continue;
        julia_value instance = julia_code_instance(find_code(&images[number], function));
        return instance ? julia_print_instance(julia_text_clear(&text), instance) : NULL;
    }
    return NULL;
}

__attribute__((noinline)) static void add_image(uint64_t start, const uint64_t *functions,
                                                const julia_value *codes, size_t count) {
    // The system image comes before values.h works.
    int (*minor_version)(void) = julia_symbol(JULIA_RUNTIME, "ijl_ver_minor").address;
    size_t number = image_count++;
    if (number >= MAX_IMAGES || !minor_version)
        return;
    struct image *image = &images[number];
    if (minor_version() < FIRST_VERSION_WITH_POINTERS)
        image->base = *functions++;
    image->functions = *(const struct functions *)functions;
    image->codes = codes;
    image->code_count = count;
    image->start = start;
    if (image->functions.count)
        code_questions_invite(address_at(image, 0));
}

HOOK static void hook_register_functions(uint64_t start, const void *functions,
                                         const julia_value *codes, size_t count) {
    add_image(start, functions, codes, count);
    register_functions(start, functions, codes, count);
}

// Julia takes long to restore its system image, and the recorder can read the debug data meanwhile.
void julia_images_notice(const struct link_map *module) {
    static bool is_found;
    void *code =
        is_found ? NULL : symbols_find_in(module, "get_jl_RTLD_DEFAULT_handle_addr").address;
    if (code)
        code_questions_invite((uint64_t)code);
    is_found |= code != NULL;
}

void julia_images_load(void) {
    julia_hook(JULIA_CODEGEN, "jl_register_fptrs_impl", hook_register_functions,
               &register_functions, 0, "the signatures of precompiled code");
}

void julia_images_start(void) {
    code_questions_set_answerer(name_function);
}

#include "installation.h"

#include "symbols/functions.h"

#include <asm/prctl.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    FIRST_COUNTER = 3,
};

static _Alignas(PAGE) uint8_t room[16 * PAGE];
static uint64_t counters[PAGE];
static struct image *image;
static struct relocator *relocator;
static uint64_t bias;

__thread uint8_t is_attached;
void attach(void); // in functions.S

static int read_bias(struct dl_phdr_info *program, size_t size, void *unused) {
    (void)size, (void)unused;
    bias = program->dlpi_addr;
    return 1;
}

int installation_set_up(void **state) {
    (void)state;
    dl_iterate_phdr(read_bias, NULL);
    image = image_open(open("/proc/self/exe", O_RDONLY), "/proc/self/exe");
    relocator = relocator_create(image);
    return mprotect(room, sizeof room, PROT_READ | PROT_WRITE | PROT_EXEC) ||
           syscall(SYS_arch_prctl, ARCH_SET_GS, counters);
}

int installation_tear_down(void **state) {
    (void)state;
    relocator_destroy(relocator);
    image_close(image);
    return 0;
}

struct search {
    struct function_visitor visitor;
    const char *name;
    uint64_t address, size;
};

static bool wants(struct function_visitor *visitor, const char *symbol) {
    return strcmp(symbol, ((struct search *)visitor)->name) == 0;
}

static void visit(struct function_visitor *visitor, const struct image_function *function) {
    ((struct search *)visitor)->address = function->address;
    ((struct search *)visitor)->size = function->size;
}

const char *installation_prepare(struct installation *installation, const char *name) {
    struct search search = {.visitor = {wants, visit}, .name = name};
    image_visit_functions(image, &search.visitor);
    int32_t ready_offset = (int32_t)(&is_attached - (uint8_t *)__builtin_thread_pointer());
    *installation = (struct installation){
        .place = {(uint64_t)room, bias, ready_offset, (uint64_t)attach},
        .function = (uint64_t(*)(uint64_t))(bias + search.address),
    };
    return counting_copy_make(relocator, search.address, search.size, FIRST_COUNTER,
                              &installation->copy);
}

void installation_install(struct installation *installation) {
    const struct counting_copy *copy = &installation->copy;
    memcpy(room, copy->bytes.items, copy->bytes.count);
    ARRAY_EACH (fixup, copy->fixups)
        copy_apply_fixup(room, *fixup, &installation->place);
    installation->replaced = allocate_zeroed(copy->patches.count, sizeof(uint64_t));
    for (size_t index = 0; index < copy->patches.count; index++) {
        const struct copy_patch *patch = &copy->patches.items[index];
        uint64_t site = bias + patch->address;
        uint64_t jump = copy_patch_bytes(patch, &installation->place);
        mprotect((void *)(site - site % PAGE), site % PAGE + patch->size,
                 PROT_READ | PROT_WRITE | PROT_EXEC);
        memcpy(installation->replaced + index * sizeof jump, (void *)site, patch->size);
        memcpy((void *)site, &jump, patch->size);
    }
    installation_reset();
}

void installation_remove(struct installation *installation) {
    for (size_t index = 0; index < installation->copy.patches.count; index++) {
        const struct copy_patch *patch = &installation->copy.patches.items[index];
        memcpy((void *)(bias + patch->address), installation->replaced + index * sizeof(uint64_t),
               patch->size);
    }
    free(installation->replaced);
    counting_copy_free(&installation->copy);
}

void installation_reset(void) {
    memset(counters, 0, sizeof counters);
    is_attached = false;
}

void installation_tally(const struct installation *installation, struct copy_counts *counts) {
    counting_copy_tally(&installation->copy, counters + FIRST_COUNTER, counts);
}

struct copy_alias installation_alias(const struct installation *installation, uint64_t address) {
    struct copy_alias alias = {0};
    ARRAY_EACH (candidate, installation->copy.aliases)
        if (candidate->offset <= address - installation->place.address)
            alias = *candidate;
    return alias;
}

void installation_count_stop(const struct installation *installation, uint64_t address) {
    counters[installation_alias(installation, address).stop_counter]++; // 0 is no copy's
}

bool installation_contains(const struct installation *installation, uint64_t address) {
    ARRAY_EACH (part, installation->copy.parts)
        if (address - bias - part->address < part->size)
            return true;
    return false;
}

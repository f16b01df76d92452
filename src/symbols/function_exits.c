#include "symbols/function_exits.h"

#include "symbols/image_private.h"

#include <Zydis/Zydis.h>

enum {
    MOST_PARTS = 64
};

struct search {
    const struct image *image;
    ZydisDecoder decoder;
    exit_array *exits;
    size_t part_count;
    struct part {
        uint64_t start, size;
    } parts[MOST_PARTS];
};

static void follow_jump(struct search *search, uint64_t target) {
    for (size_t index = 0; index < search->part_count; index++)
        if (target - search->parts[index].start < search->parts[index].size)
            return;
    const struct cfi_table *cfi = image_cfi(search->image);
    struct part part;
    if (search->part_count < MOST_PARTS && cfi &&
        cfi_function_range(cfi, target, &part.start, &part.size))
        search->parts[search->part_count++] = part;
}

// Guards against data among the code, in which a breakpoint would change the program.
static bool may_return_at(const struct image *image, uint64_t address) {
    struct cfi_row row;
    return !image_find_row(image, address, &row) ||
           (!row.cfa_is_expression && row.cfa_register == CFI_RSP && row.cfa_offset == 8);
}

static bool search_part(struct search *search, struct part part) {
    const uint8_t *code = image_bytes_at(search->image, part.start, part.size);
    ZydisDecodedInstruction instruction;
    for (uint64_t done = 0; code && done < part.size; done += instruction.length) {
        if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&search->decoder, NULL, code + done,
                                                      part.size - done, &instruction)))
            return false;
        uint64_t address = part.start + done;
        if (instruction.mnemonic == ZYDIS_MNEMONIC_RET && may_return_at(search->image, address))
            ARRAY_PUSH(*search->exits, address);
        else if (instruction.mnemonic != ZYDIS_MNEMONIC_CALL && instruction.raw.imm[0].is_relative)
            follow_jump(search, address + instruction.length + instruction.raw.imm[0].value.u);
    }
    return code;
}

const char *function_exits_find(const struct image *image, const struct image_function *function,
                                exit_array *exits) {
    struct search search = {.image = image,
                            .exits = exits,
                            .part_count = 1,
                            .parts = {{function->address, function->size}}};
    ZydisDecoderInit(&search.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    size_t first = exits->count;
    for (size_t index = 0; index < search.part_count; index++) {
        if (!search_part(&search, search.parts[index])) {
            exits->count = first;
            return "its code cannot be decoded";
        }
    }
    return exits->count > first ? NULL : "it has no return instruction of its own";
}

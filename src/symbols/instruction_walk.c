#include "symbols/instruction_walk.h"

#include <Zydis/Zydis.h>

enum {
    MODRM_RIP = 5
};

static void find_reference(struct instruction_walk *walk, const ZydisDecodedInstruction *decoded) {
    uint64_t next = walk->address + decoded->length;
    if (decoded->raw.imm[0].is_relative) {
        walk->reference =
            decoded->mnemonic == ZYDIS_MNEMONIC_CALL ? REFERS_BY_CALL : REFERS_BY_JUMP;
        walk->target = next + decoded->raw.imm[0].value.u;
    } else if (decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM && !decoded->raw.modrm.mod &&
               decoded->raw.modrm.rm == MODRM_RIP) {
        walk->reference = REFERS_TO_MEMORY;
        walk->target = next + (uint64_t)decoded->raw.disp.value;
    } else if (decoded->raw.imm[0].size == 64) {
        walk->reference = REFERS_BY_VALUE;
        walk->target = decoded->raw.imm[0].value.u;
    }
}

bool instruction_walk_next(struct instruction_walk *walk) {
    const struct function_code *code = walk->code;
    if (walk->range < code->ranges.count && walk->offset == code->ranges.items[walk->range].size) {
        walk->range++;
        walk->offset = 0;
    }
    if (walk->range == code->ranges.count)
        return false;
    const struct code_extent *range = &code->ranges.items[walk->range];
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    bool is_decoded = ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
        &decoder, NULL, code->bytes.items + range->offset + walk->offset,
        range->size - walk->offset, &decoded));
    walk->address = range->address + walk->offset;
    walk->size = is_decoded ? decoded.length : 1;
    walk->offset += walk->size;
    walk->reference = REFERS_TO_NOTHING;
    if (is_decoded)
        find_reference(walk, &decoded);
    return true;
}

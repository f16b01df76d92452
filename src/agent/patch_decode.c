#include "agent/patch_decode.h"

#include "agent/patch.h"

#include <Zydis/Decoder.h>
#include <stdbool.h>

enum {
    FUNCTION_ALIGNMENT = 16,
    MODRM_REGISTER_DIRECT = 3,
    REGISTER_STACK_POINTER = 4, // as a ModRM memory operand, it says that a SIB byte follows
    REGISTER_RELATIVE = 5,
    EXTENSION_NEAR_CALL = 2,
    NOP_OPCODE = 0x90,
};

static const char undecodable[] = "its code cannot be decoded";

static bool decode(uint64_t address, uint64_t end, ZydisDecodedInstruction *instruction) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, (const void *)address,
                                                      end - address, instruction));
}

static uint64_t branch_target(const ZydisDecodedInstruction *instruction, uint64_t address) {
    if (!instruction->raw.imm[0].is_relative)
        return 0;
    return address + instruction->length + (uint64_t)instruction->raw.imm[0].value.s;
}

static bool has_relative_operand(const ZydisDecodedInstruction *instruction) {
    return (instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM) && instruction->raw.modrm.mod == 0 &&
           instruction->raw.modrm.rm == REGISTER_RELATIVE;
}

static bool operand_uses_stack_pointer(const ZydisDecodedInstruction *instruction) {
    if (instruction->raw.modrm.rm != REGISTER_STACK_POINTER || instruction->raw.rex.B)
        return false;
    return instruction->raw.modrm.mod == MODRM_REGISTER_DIRECT ||
           instruction->raw.sib.base == REGISTER_STACK_POINTER;
}

static bool falls_through(const ZydisDecodedInstruction *instruction) {
    return instruction->mnemonic != ZYDIS_MNEMONIC_RET &&
           instruction->mnemonic != ZYDIS_MNEMONIC_JMP &&
           instruction->mnemonic != ZYDIS_MNEMONIC_UD2;
}

// Whether filler leads from `address` to an alignment boundary at or past `needed`. A nop on a
// boundary is not taken for filler, since the next function may begin with one.
static bool is_padding(uint64_t address, uint64_t needed) {
    uint64_t boundary = (address + FUNCTION_ALIGNMENT - 1) & -(uint64_t)FUNCTION_ALIGNMENT;
    if (boundary < needed)
        return false;
    for (ZydisDecodedInstruction filler; address < boundary; address += filler.length) {
        if (!decode(address, boundary, &filler))
            return false;
        if (filler.mnemonic != ZYDIS_MNEMONIC_NOP && filler.mnemonic != ZYDIS_MNEMONIC_INT3)
            return false;
    }
    return true;
}

static const char *classify_call(const ZydisDecodedInstruction *instruction, uint64_t site,
                                 struct patch_instruction *moved) {
    if (moved->address + moved->size < site + PATCH_JUMP_SIZE)
        return "a call would return into its first instructions";
    if (patch_has_shadow_stack())
        return "it begins with a call, which cannot be moved under a shadow stack";
    if (instruction->raw.imm[0].is_relative) {
        moved->move = MOVE_CALL;
        return NULL;
    }
    if (instruction->raw.modrm.reg != EXTENSION_NEAR_CALL ||
        operand_uses_stack_pointer(instruction))
        return "it begins with a call that cannot be moved";
    moved->move = MOVE_INDIRECT_CALL;
    moved->modrm_offset = instruction->raw.modrm.offset;
    return NULL;
}

static bool is_conditional_jump(const ZydisDecodedInstruction *instruction) {
    unsigned row = instruction->opcode & 0xf0;
    return instruction->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? row == 0x70 : row == 0x80;
}

static const char *classify(const ZydisDecodedInstruction *instruction, uint64_t address,
                            uint64_t site, struct patch_instruction *moved) {
    *moved = (struct patch_instruction){.address = address,
                                        .size = instruction->length,
                                        .target = branch_target(instruction, address)};
    if (instruction->mnemonic == ZYDIS_MNEMONIC_INT3)
        return "it has a breakpoint";
    if (has_relative_operand(instruction)) {
        moved->displacement_offset = instruction->raw.disp.offset;
        moved->target = address + moved->size + (uint64_t)instruction->raw.disp.value;
    }
    if (instruction->mnemonic == ZYDIS_MNEMONIC_CALL)
        return classify_call(instruction, site, moved);
    if (!instruction->raw.imm[0].is_relative)
        return NULL;
    if (instruction->mnemonic == ZYDIS_MNEMONIC_JMP) {
        moved->move = MOVE_JUMP;
        return NULL;
    }
    if (!is_conditional_jump(instruction))
        return "it begins with loop, jrcxz or xbegin, which cannot be moved";
    moved->move = MOVE_CONDITIONAL_JUMP;
    moved->condition = instruction->opcode & 0x0f;
    return NULL;
}

static const char *find_displaced(struct patch_plan *plan, uint64_t end) {
    uint64_t address = plan->site, needed = plan->site + PATCH_JUMP_SIZE;
    while (address < needed) {
        ZydisDecodedInstruction instruction;
        if (address == end)
            return "it is too short, and runs on into the code behind it";
        if (!decode(address, end, &instruction))
            return undecodable;
        const char *refusal =
            classify(&instruction, address, plan->site, &plan->displaced[plan->count++]);
        if (refusal)
            return refusal;
        address += instruction.length;
        if (falls_through(&instruction))
            continue;
        if (address >= needed || is_padding(address, needed))
            return NULL;
        // Code behind a return is reached somehow, if only by an exception.
        return address == end ? "it is too short, and no padding follows it"
                              : "it branches into its first instructions";
    }
    plan->resume = address;
    return NULL;
}

static const char *check_branches(const struct patch_plan *plan, uint64_t end) {
    ZydisDecodedInstruction instruction;
    for (uint64_t address = plan->site; address < end; address += instruction.length) {
        if (!decode(address, end, &instruction))
            return undecodable;
        uint64_t target = branch_target(&instruction, address);
        if (target == plan->entry && instruction.mnemonic == ZYDIS_MNEMONIC_CALL)
            continue;
        // The hook would take each turn of such a loop for a call.
        if (target == plan->entry || target == plan->site)
            return "it jumps back to its entry";
        if (target > plan->entry && target < plan->site + PATCH_JUMP_SIZE)
            return "it branches into its first instructions";
    }
    return NULL;
}

uint64_t patch_site(uint64_t entry, size_t size) {
    bool has_landing = size >= PATCH_LANDING_SIZE &&
                       __builtin_memcmp((void *)entry, PATCH_LANDING, PATCH_LANDING_SIZE) == 0;
    return has_landing ? entry + PATCH_LANDING_SIZE : entry;
}

const char *patch_decode(uint64_t entry, size_t size, struct patch_plan *plan) {
    *plan = (struct patch_plan){.entry = entry, .site = patch_site(entry, size)};
    const char *refusal = find_displaced(plan, entry + size);
    return refusal ? refusal : check_branches(plan, entry + size);
}

// What follows a probe is often where two paths join, so all of the function's branches must be in
// sight: it may have no jump table and no cold part.
static const char *check_probe_branches(uint64_t start, uint64_t end, uint64_t site) {
    ZydisDecodedInstruction instruction;
    for (uint64_t address = start; address < end; address += instruction.length) {
        if (!decode(address, end, &instruction))
            return undecodable;
        uint64_t target = branch_target(&instruction, address);
        bool is_jump = instruction.mnemonic == ZYDIS_MNEMONIC_JMP ||
                       (target && instruction.mnemonic != ZYDIS_MNEMONIC_CALL);
        if (is_jump && (target < start || target >= end))
            return "its function has branches that cannot be followed";
        if (target > site && target < site + PATCH_JUMP_SIZE)
            return "its function branches to what follows it";
    }
    return NULL;
}

const char *patch_decode_probe(uint64_t start, size_t size, uint64_t site,
                               struct patch_plan *plan) {
    *plan = (struct patch_plan){.entry = site, .site = site, .is_probe = true};
    if (site - start >= size || *(const uint8_t *)site != NOP_OPCODE)
        return "it is in no known function, or another tool is using it";
    const char *refusal = find_displaced(plan, start + size);
    return refusal ? refusal : check_probe_branches(start, start + size, site);
}

#include "relocate/step.h"

#include <Zydis/Zydis.h>

static enum step_kind kind_of(const ZydisDecodedInstruction *instruction) {
    bool is_direct = instruction->raw.imm[0].is_relative;
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_ENDBR64:
        return STEP_FILLER;
    case ZYDIS_MNEMONIC_JMP:
        return is_direct ? STEP_JUMP : STEP_INDIRECT_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return is_direct ? STEP_CALL : STEP_INDIRECT_CALL;
    case ZYDIS_MNEMONIC_RET:
        return STEP_RETURN;
    case ZYDIS_MNEMONIC_LOOP:
    case ZYDIS_MNEMONIC_LOOPE:
    case ZYDIS_MNEMONIC_LOOPNE:
    case ZYDIS_MNEMONIC_JRCXZ:
    case ZYDIS_MNEMONIC_JECXZ:
        return STEP_LOOP;
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_INT:
    case ZYDIS_MNEMONIC_INT1:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
        return STEP_TRAP;
    default:
        return is_direct ? STEP_BRANCH : STEP_PLAIN;
    }
}

static const char *find_obstacle(const ZydisDecodedInstruction *instruction) {
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_XBEGIN:
        return "it begins a hardware transaction, which would undo the counts";
    case ZYDIS_MNEMONIC_RDGSBASE:
    case ZYDIS_MNEMONIC_WRGSBASE:
        return "it uses the register gs, which holds the counters";
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
    case ZYDIS_MNEMONIC_SYSENTER:
        return "it has a far jump";
    default:
        break;
    }
    if (instruction->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS)
        return "it uses the register gs, which holds the counters";
    return instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ? "it has a far jump" : NULL;
}

// A shift by nothing, or a string instruction that repeats no times, leaves the flags as they were.
static bool may_keep_flags(const ZydisDecodedInstruction *instruction) {
    ZydisInstructionCategory category = instruction->meta.category;
    if (category == ZYDIS_CATEGORY_SHIFT || category == ZYDIS_CATEGORY_ROTATE)
        return instruction->opcode != 0xd1 && !(instruction->raw.imm[0].value.u & 31);
    return category == ZYDIS_CATEGORY_STRINGOP;
}

static void read_flags(const ZydisDecodedInstruction *instruction, struct step *step) {
    const ZydisAccessedFlags *flags = instruction->cpu_flags;
    if (flags && step->kind != STEP_TRAP) {
        step->read_flags = flags->tested & FLAGS_ALL;
        if (!may_keep_flags(instruction))
            step->written_flags =
                (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) & FLAGS_ALL;
    }
    if ((step->written_flags & FLAGS_COUNTED) == FLAGS_COUNTED)
        step->written_flags |= FLAGS_UNSURE;
    step->is_comparison =
        instruction->mnemonic == ZYDIS_MNEMONIC_CMP || instruction->mnemonic == ZYDIS_MNEMONIC_TEST;
    step->is_repeatable =
        step->is_comparison &&
        (!(instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM) || instruction->raw.modrm.mod == 3);
}

static void read_operands(const ZydisDecodedInstruction *instruction, struct step *step) {
    uint64_t end = step->address + step->size;
    step->modrm_offset = instruction->raw.modrm.offset;
    step->takes_address = instruction->mnemonic == ZYDIS_MNEMONIC_LEA;
    if (instruction->raw.imm[0].is_relative) {
        step->target = end + instruction->raw.imm[0].value.u;
        step->condition = instruction->opcode & 15;
        return;
    }
    if (instruction->attributes & ZYDIS_ATTRIB_IS_RELATIVE) {
        step->target = end + (uint64_t)instruction->raw.disp.value;
        step->displacement_offset = instruction->raw.disp.offset;
    } else if (instruction->raw.disp.size >= 32) {
        step->constant = (uint64_t)instruction->raw.disp.value;
    }
    if (instruction->raw.imm[0].size >= 32)
        step->constant = instruction->raw.imm[0].value.u;
}

const char *step_decode(const uint8_t *bytes, size_t available, uint64_t address,
                        struct step *step) {
    *step = (struct step){.address = address,
                          .next = NO_INDEX,
                          .destination = NO_INDEX,
                          .gate_edge = NO_INDEX,
                          .next_edge = NO_INDEX,
                          .leaving_edge = NO_INDEX,
                          .row = NO_INDEX,
                          .column = NO_INDEX};
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecodedInstruction instruction;
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, available, &instruction)))
        return "its code cannot be decoded";
    step->size = instruction.length;
    memcpy(step->bytes, bytes, step->size);
    step->kind = kind_of(&instruction);
    if (step->kind != STEP_FILLER)
        read_operands(&instruction, step);
    read_flags(&instruction, step);
    // Two zeros are an instruction, but one that nobody writes.
    if (step->size == 2 && !bytes[0] && !bytes[1])
        return "it has data among its code";
    return find_obstacle(&instruction);
}

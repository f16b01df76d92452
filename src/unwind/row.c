// Runs a description's program up to an address, which gives the row that holds there.
#include "unwind/description.h"

#include <dwarf.h>

enum {
    MAX_REMEMBERED = 2, // compilers nest one deep, and each level costs a signal handler's stack
    CALL_OPCODE = 0xe8,
    CALL_SIZE = 5,
};

struct machine {
    const struct description *description;
    struct cursor program;
    uint64_t address;
    struct cfi_row *row;
    struct cfi_row initial, remembered[MAX_REMEMBERED];
    unsigned depth;
};

static void set_rule(struct machine *machine, uint64_t number, enum cfi_place place,
                     uint64_t value) {
    if (number < CFI_REGISTER_COUNT) {
        machine->row->places[number] = place;
        machine->row->values[number] = (int32_t)value;
    }
}

static void restore_rule(struct machine *machine, uint64_t number) {
    if (number < CFI_REGISTER_COUNT)
        set_rule(machine, number, machine->initial.places[number],
                 (uint64_t)machine->initial.values[number]);
}

static uint64_t read_offset(struct machine *machine, bool is_signed) {
    return cursor_leb128(&machine->program, is_signed) * machine->description->data_alignment;
}

static uint64_t skip_expression(struct machine *machine) {
    uint64_t offset = (uint64_t)(machine->program.next - machine->row->data);
    cursor_take(&machine->program, cursor_uleb128(&machine->program));
    return offset;
}

static bool run_register_rule(struct machine *machine, unsigned operation) {
    uint64_t number = cursor_uleb128(&machine->program);
    switch (operation) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set_rule(machine, number, CFI_AT_OFFSET,
                 read_offset(machine, operation == DW_CFA_offset_extended_sf));
        return true;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        set_rule(machine, number, CFI_IS_OFFSET,
                 read_offset(machine, operation == DW_CFA_val_offset_sf));
        return true;
    case DW_CFA_restore_extended:
        restore_rule(machine, number);
        return true;
    case DW_CFA_undefined:
        set_rule(machine, number, CFI_UNDEFINED, 0);
        return true;
    case DW_CFA_same_value:
        set_rule(machine, number, CFI_UNCHANGED, 0);
        return true;
    case DW_CFA_register:
        set_rule(machine, number, CFI_IN_REGISTER, cursor_uleb128(&machine->program));
        return true;
    case DW_CFA_expression:
        set_rule(machine, number, CFI_AT_EXPRESSION, skip_expression(machine));
        return true;
    case DW_CFA_val_expression:
        set_rule(machine, number, CFI_IS_EXPRESSION, skip_expression(machine));
        return true;
    default:
        return false;
    }
}

static bool set_cfa_register(struct machine *machine) {
    uint64_t number = cursor_uleb128(&machine->program);
    machine->row->cfa_register = (uint8_t)number;
    machine->row->cfa_is_expression = false;
    return number < CFI_REGISTER_COUNT;
}

static bool set_cfa_offset(struct machine *machine, bool is_factored) {
    machine->row->cfa_offset =
        (int32_t)(is_factored ? read_offset(machine, true) : cursor_uleb128(&machine->program));
    return true;
}

static bool advance(struct machine *machine, uint64_t distance) {
    machine->address += distance * machine->description->code_alignment;
    return true;
}

static bool run_extended(struct machine *machine, unsigned operation) {
    switch (operation) {
    case DW_CFA_nop:
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        return advance(machine,
                       cursor_unsigned(&machine->program, 1U << (operation - DW_CFA_advance_loc1)));
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
        return set_cfa_register(machine) && set_cfa_offset(machine, operation == DW_CFA_def_cfa_sf);
    case DW_CFA_def_cfa_register:
        return set_cfa_register(machine);
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
        return set_cfa_offset(machine, operation == DW_CFA_def_cfa_offset_sf);
    case DW_CFA_def_cfa_expression:
        machine->row->cfa_is_expression = true;
        machine->row->cfa_offset = (int32_t)skip_expression(machine);
        return true;
    case DW_CFA_remember_state:
        if (machine->depth == MAX_REMEMBERED)
            return false;
        machine->remembered[machine->depth++] = *machine->row;
        return true;
    case DW_CFA_restore_state:
        if (!machine->depth)
            return false;
        *machine->row = machine->remembered[--machine->depth];
        return true;
    case DW_CFA_GNU_args_size:
        cursor_uleb128(&machine->program);
        return true;
    default:
        return run_register_rule(machine, operation);
    }
}

static bool run(struct machine *machine, struct cursor program, uint64_t address) {
    machine->program = program;
    while (cursor_has_more(&machine->program) && machine->address <= address) {
        unsigned operation = *machine->program.next++;
        unsigned operand = operation & 0x3f;
        if (operation - operand == DW_CFA_advance_loc)
            advance(machine, operand);
        else if (operation - operand == DW_CFA_offset)
            set_rule(machine, operand, CFI_AT_OFFSET, read_offset(machine, false));
        else if (operation - operand == DW_CFA_restore)
            restore_rule(machine, operand);
        else if (!run_extended(machine, operation))
            return false;
    }
    return !machine->program.failed;
}

bool cfi_find_row(const struct cfi_table *table, uint64_t address, struct cfi_row *row) {
    struct description description;
    if (!description_find(table, address, &description))
        return false;
    *row = (struct cfi_row){
        .data = table->data, .size = table->size, .is_signal_frame = description.is_signal_frame};
    struct machine machine = {
        .description = &description, .address = description.start, .row = row};
    if (!run(&machine, description.common_program, address))
        return false;
    machine.initial = *row;
    return run(&machine, description.program, address);
}

bool cfi_initialiser_row(const uint8_t *code, size_t offset, struct cfi_row *row) {
    static const uint8_t reserve_word[] = {0x48, 0x83, 0xec, 0x08}; // sub $8, %rsp
    if (offset + 1 < sizeof reserve_word + CALL_SIZE || code[offset + 1 - CALL_SIZE] != CALL_OPCODE)
        return false;
    for (size_t index = 0; index < sizeof reserve_word; index++)
        if (code[index] != reserve_word[index])
            return false;
    *row = (struct cfi_row){.places[CFI_RIP] = CFI_AT_OFFSET,
                            .values[CFI_RIP] = -8,
                            .cfa_register = CFI_RSP,
                            .cfa_offset = 16};
    return true;
}

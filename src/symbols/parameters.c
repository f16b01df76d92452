#include "symbols/parameters.h"

#include <dwarf.h>

enum passing {
    PASSED_AS_INTEGER,
    PASSED_AS_FLOAT,
    PASSED_OTHERWISE, // a structure, which takes some registers of either kind, or none
};

enum {
    FLOAT_REGISTERS = 8
};

static enum passing classify(Dwarf_Die *typed, struct operand *operand) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (!dwarf_formref_die(dwarf_attr_integrate(typed, DW_AT_type, &attribute), &type) ||
        dwarf_peel_type(&type, &type) != 0)
        return PASSED_OTHERWISE;
    int tag = dwarf_tag(&type), size = dwarf_bytesize(&type);
    if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
        tag == DW_TAG_rvalue_reference_type)
        return PASSED_AS_INTEGER;
    Dwarf_Word encoding = DW_ATE_signed;
    dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding);
    if ((tag != DW_TAG_base_type && tag != DW_TAG_enumeration_type) || size < 1 || size > 8 ||
        size & (size - 1))
        return PASSED_OTHERWISE;
    if (encoding == DW_ATE_float || encoding == DW_ATE_complex_float)
        return PASSED_AS_FLOAT;
    operand->size = (uint8_t)size;
    operand->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    return PASSED_AS_INTEGER;
}

// Other languages have conventions of their own. A large result takes the first register.
static bool has_plain_convention(Dwarf_Die *function) {
    Dwarf_Die unit;
    int language = dwarf_srclang(dwarf_diecu(function, &unit, NULL, NULL));
    return language != DW_LANG_Go && language != DW_LANG_Rust &&
           (!dwarf_hasattr_integrate(function, DW_AT_type) ||
            classify(function, &(struct operand){0}) != PASSED_OTHERWISE);
}

static size_t read_parameters(Dwarf_Die *function, struct operand *operands, size_t room) {
    size_t count = 0, floats = 0;
    Dwarf_Die child;
    for (int end = dwarf_child(function, &child); !end && count < room;
         end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        enum passing passing = classify(&child, &operands[count]);
        floats += passing == PASSED_AS_FLOAT;
        if (passing == PASSED_OTHERWISE || floats > FLOAT_REGISTERS)
            break;
        count += passing == PASSED_AS_INTEGER;
    }
    return count;
}

size_t parameters_read(struct parameter_reader *reader, uint64_t address, struct operand *operands,
                       size_t room) {
    for (unsigned index = 0; index < room; index++)
        operands[index] = operand_of_call(index);
    if (!reader->is_open)
        reader->info = debug_info_open_installed(reader->image, &reader->separate);
    reader->is_open = true;
    Dwarf_Die *function = reader->info ? debug_info_function_die(reader->info, address) : NULL;
    return function && has_plain_convention(function) ? read_parameters(function, operands, room)
                                                      : 0;
}

void parameters_clear(struct parameter_reader *reader) {
    debug_info_close(reader->info);
    debug_file_close(&reader->separate);
}

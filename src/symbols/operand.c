#include "symbols/operand.h"

#include "base/array.h"

#include <ctype.h>
#include <stdio.h>

enum {
    SYMBOL_SIZE = 1024,
    HIGH_BYTE = 4, // the column below
};

static const char NOT_UNDERSTOOD[] = "its operand is not understood";

// The assembler's name for each part of a register, and then the kernel's for the whole.
static const char *const registers[][6] = {
    {"rax", "eax", "ax", "al", "ah", "ax"},
    {"rbx", "ebx", "bx", "bl", "bh", "bx"},
    {"rcx", "ecx", "cx", "cl", "ch", "cx"},
    {"rdx", "edx", "dx", "dl", "dh", "dx"},
    {"rsi", "esi", "si", "sil", "", "si"},
    {"rdi", "edi", "di", "dil", "", "di"},
    {"rbp", "ebp", "bp", "bpl", "", "bp"},
    {"rsp", "esp", "sp", "spl", "", "sp"},
    {"r8", "r8d", "r8w", "r8b", "", "r8"},
    {"r9", "r9d", "r9w", "r9b", "", "r9"},
    {"r10", "r10d", "r10w", "r10b", "", "r10"},
    {"r11", "r11d", "r11w", "r11b", "", "r11"},
    {"r12", "r12d", "r12w", "r12b", "", "r12"},
    {"r13", "r13d", "r13w", "r13b", "", "r13"},
    {"r14", "r14d", "r14w", "r14b", "", "r14"},
    {"r15", "r15d", "r15w", "r15b", "", "r15"},
    {"rip", "", "", "", "", "ip"},
};

static bool take(const char **text, char letter) {
    bool is_there = **text == letter;
    *text += is_there;
    return is_there;
}

static const char *take_register(const char **text, bool *is_high_byte) {
    if (!take(text, '%'))
        return NULL;
    size_t length = strcspn(*text, ",)");
    for (size_t row = 0; length && row < COUNT_OF(registers); row++) {
        for (size_t part = 0; part <= HIGH_BYTE; part++) {
            const char *name = registers[row][part];
            if (strlen(name) != length || memcmp(name, *text, length) != 0)
                continue;
            *text += length;
            *is_high_byte = part == HIGH_BYTE;
            return registers[row][HIGH_BYTE + 1];
        }
    }
    return NULL;
}

static const char *take_term(const char **text, struct operand_symbols *symbols, uint64_t *value,
                             bool *has_symbol) {
    if (isdigit((unsigned char)**text)) {
        char *end;
        *value = strtoull(*text, &end, 0);
        *text = end;
        return NULL;
    }
    char name[SYMBOL_SIZE];
    size_t length = strcspn(*text, "+-(");
    if (!length || length >= sizeof name || *has_symbol)
        return NOT_UNDERSTOOD;
    snprintf(name, sizeof name, "%.*s", (int)length, *text);
    *text += length;
    *has_symbol = true;
    return symbols->find(symbols, name, value) ? NULL : "the file lacks the symbol that it names";
}

// Numbers and at most one symbol, in any order: "40+table", "table-8", "-16".
static const char *take_sum(const char **text, struct operand_symbols *symbols, int64_t *sum,
                            bool *has_symbol) {
    uint64_t total = 0;
    while (**text && **text != '(') {
        bool subtracts = !take(text, '+') && take(text, '-');
        uint64_t term;
        const char *obstacle = take_term(text, symbols, &term, has_symbol);
        if (obstacle)
            return obstacle;
        total += subtracts ? -term : term;
    }
    *sum = (int64_t)total;
    return NULL;
}

static bool take_address_registers(const char **text, struct operand *operand) {
    bool is_high_byte;
    if (**text != ',' && !(operand->base = take_register(text, &is_high_byte)))
        return false;
    if (take(text, ',') && !(operand->index = take_register(text, &is_high_byte)))
        return false;
    operand->scale = 1;
    if (take(text, ',')) {
        if (!**text || !strchr("1248", **text))
            return false;
        operand->scale = (uint8_t)(*(*text)++ - '0');
    }
    return take(text, ')');
}

static const char *parse_place(const char *text, struct operand_symbols *symbols,
                               struct operand *operand) {
    if (strstr(text, "%fs:") || strstr(text, "%gs:"))
        return "it is thread-local, and the kernel cannot fetch that";
    if (strstr(text, "%xmm") || strstr(text, "%st"))
        return "it is in a floating-point register, which the kernel cannot fetch";
    if (*text == '%') {
        operand->form = OPERAND_REGISTER;
        operand->base = take_register(&text, &operand->is_high_byte);
        return operand->base && !*text ? NULL : NOT_UNDERSTOOD;
    }
    operand->form = take(&text, '$') ? OPERAND_CONSTANT : OPERAND_MEMORY;
    bool has_symbol = false;
    const char *obstacle =
        *text ? take_sum(&text, symbols, &operand->offset, &has_symbol) : NOT_UNDERSTOOD;
    if (obstacle)
        return obstacle;
    if (operand->form == OPERAND_MEMORY && take(&text, '(') &&
        !take_address_registers(&text, operand))
        return NOT_UNDERSTOOD;
    // Any other use of a symbol is in a file that is loaded at its own addresses.
    if (has_symbol && operand->base && strcmp(operand->base, "ip") == 0)
        operand->offset = (int64_t)((uint64_t)operand->offset - symbols->site);
    return *text ? NOT_UNDERSTOOD : NULL;
}

// The first notes had no sizes.
static const char *take_size(const char **text, struct operand *operand) {
    const char *next = *text;
    bool is_signed = take(&next, '-');
    size_t digits = strspn(next, "0123456789");
    bool is_float = next[digits] == 'f';
    if (!digits || next[digits + is_float] != '@')
        return NULL;
    *text = next + digits + is_float + 1;
    if (digits > 1 || !strchr(is_float ? "48" : "1248", *next))
        return "it is not a number of 1, 2, 4 or 8 bytes";
    operand->size = (uint8_t)(*next - '0');
    operand->is_signed = is_signed && !is_float;
    operand->is_float = is_float;
    return NULL;
}

struct operand operand_parse(const char *text, struct operand_symbols *symbols) {
    struct operand operand = {.size = 8};
    const char *obstacle = take_size(&text, &operand);
    if (!obstacle)
        obstacle = parse_place(text, symbols, &operand);
    return obstacle ? (struct operand){.size = 8, .obstacle = obstacle} : operand;
}

struct operand operand_of_call(unsigned number) {
    static const char *const passed_in[] = {"di", "si", "dx", "cx", "r8", "r9"};
    struct operand operand = {.form = OPERAND_REGISTER, .size = 8, .is_signed = true};
    if (number < COUNT_OF(passed_in)) {
        operand.base = passed_in[number];
        return operand;
    }
    operand.form = OPERAND_MEMORY;
    operand.base = "sp";
    operand.offset = 8 * (int64_t)(number - COUNT_OF(passed_in) + 1);
    return operand;
}

uint64_t operand_value(const struct operand *operand, uint64_t fetched) {
    unsigned unused = 64 - 8U * operand->size;
    uint64_t value = (operand->is_high_byte ? fetched >> 8 : fetched) << unused;
    return operand->is_signed ? (uint64_t)((int64_t)value >> unused) : value >> unused;
}

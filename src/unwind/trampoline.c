#include "unwind/trampoline.h"

#include <string.h>

enum {
    ENDBR64_SIZE = 4
};

// Each may follow an endbr64. One word is on the stack from `framed` up to the final ret.
static const struct form {
    uint8_t size, framed;
    bool saves_rbp;
    const char *code;
} forms[] = {
    // sub $8, %rsp; call *%rcx; add $8, %rsp; ret
    {11, 4, false, "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3"},
    // push %rbp; mov %rsp, %rbp; call *%rcx; pop %rbp; ret
    {8, 1, true, "\x55\x48\x89\xe5\xff\xd1\x5d\xc3"},
    {0},
};

static struct cfi_row row_in(const struct form *form, uint64_t offset) {
    bool has_frame = offset >= form->framed && offset + 1 < form->size;
    return (struct cfi_row){.places[CFI_RIP] = CFI_AT_OFFSET,
                            .values[CFI_RIP] = -8,
                            .places[CFI_RBP] =
                                has_frame && form->saves_rbp ? CFI_AT_OFFSET : CFI_UNCHANGED,
                            .values[CFI_RBP] = -16,
                            .cfa_register = CFI_RSP,
                            .cfa_offset = has_frame ? 16 : 8};
}

bool trampoline_row_by_size(uint64_t size, uint64_t offset, struct cfi_row *row) {
    for (const struct form *form = forms; form->size; form++) {
        uint64_t prefix = size - form->size;
        if (prefix == 0 || prefix == ENDBR64_SIZE) {
            *row = row_in(form, offset < prefix ? 0 : offset - prefix);
            return true;
        }
    }
    return false;
}

bool trampoline_row_by_code(const uint8_t *address, const uint8_t *low, const uint8_t *high,
                            struct cfi_row *row) {
    for (const struct form *form = forms; form->size; form++) {
        for (const uint8_t *start = address; start >= low && address - start < form->size;
             start--) {
            if (high - start >= form->size && memcmp(start, form->code, form->size) == 0) {
                *row = row_in(form, (uint64_t)(address - start));
                return true;
            }
        }
    }
    return false;
}

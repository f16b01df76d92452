#include "agent/named_frames.h"

#include "agent/call_stack.h"
#include "agent/channel.h"
#include "agent/code_text.h"

#include <string.h>

#define SPELL(number) #number
#define SPELL_VALUE(macro) SPELL(macro)

enum {
    CALL_SIZE = 2,
    KEY_COUNT = 2 * NAMED_FRAME_COUNT,
    UNSHOWN = 0,
};

// One unwind rule covers all the frames, which are among the hooks until they are described.
__asm__(".pushsection wick_hooks, \"ax\", @progbits\n"
        ".hidden named_frame_call, named_frames_code\n"
        ".globl named_frame_call, named_frames_code\n"
        ".type named_frame_call, @function\n"
        "named_frame_call: .cfi_startproc\n"
        "push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset rbp, -16\n"
        "mov %rsp, %rbp\n .cfi_def_cfa_register rbp\n"
        "push %rbx\n .cfi_offset rbx, -24\n push %rbx\n"
        "lea 1f(%rip), %rbx\n mov 16(%rbp), %rax\n jmp *24(%rbp)\n"
        "named_frames_code:\n"
        ".rept " SPELL_VALUE(NAMED_FRAME_COUNT) "\n call *%rax\n jmp *%rbx\n .endr\n"
                                                "1: pop %rbx\n leave\n .cfi_def_cfa rsp, 8\n "
                                                ".cfi_restore rbx\n .cfi_restore "
                                                "rbp\n ret\n"
                                                ".cfi_endproc\n .size named_frame_call, . - "
                                                "named_frame_call\n .popsection");

// Each is the high bits of a key and the number of its frame. At most half are ever used.
static _Atomic uint64_t entries[KEY_COUNT];
static _Atomic uint32_t last_number;

static struct named_frame frame_of(uint64_t number, bool is_new) {
    return (struct named_frame){named_frames_code + number % NAMED_FRAME_COUNT * NAMED_FRAME_SIZE,
                                is_new};
}

static uint32_t take_number(void) {
    uint32_t number = last_number < NAMED_FRAME_COUNT ? ++last_number : NAMED_FRAME_COUNT + 1;
    if (number == NAMED_FRAME_COUNT)
        CHANNEL_NOTE(0, "interpreted lines after the first 65,535 have no frames of their own");
    return number < NAMED_FRAME_COUNT ? number : UNSHOWN;
}

struct named_frame named_frame_find(uint64_t key) {
    uint32_t number = UNSHOWN;
    call_stack_epoch++;
    for (uint64_t index = key;; index++) {
        _Atomic uint64_t *place = &entries[index % KEY_COUNT];
        uint64_t entry = *place;
        if (!entry && number == UNSHOWN)
            number = take_number();
        if (!entry && number == UNSHOWN)
            return frame_of(UNSHOWN, false);
        if (!entry &&
            atomic_compare_exchange_strong(place, &entry, key - key % NAMED_FRAME_COUNT + number))
            return frame_of(number, true);
        if (entry / NAMED_FRAME_COUNT == key / NAMED_FRAME_COUNT)
            return frame_of(entry, false);
    }
}

void named_frame_describe(struct named_frame frame, const char *function, const char *file,
                          uint32_t line, uint32_t last_line) {
    uint64_t fields[] = {(uint64_t)frame.code + CALL_SIZE - 1, line, last_line};
    code_text_write(RECORD_CODE_FRAME, fields, 3, function, strlen(function), file);
}

#include "agent/function_stubs.h"

#include "agent/function_calls.h"

#include <unwind.h>

#define TEXT(value) #value
#define TEXT_OF(macro) TEXT(macro)

enum {
    STUBS_PER_BLOCK = 32, // of which the first is data
    MAX_PROBES = 256,
};

// Also the hash table that finds a return address's stub.
_Atomic uint64_t function_stub_targets[FUNCTION_STUB_COUNT];
static bool has_stubs;

static _Unwind_Reason_Code personality(int version, _Unwind_Action actions,
                                       _Unwind_Exception_Class class,
                                       struct _Unwind_Exception *exception,
                                       struct _Unwind_Context *context) {
    (void)version, (void)class, (void)exception, (void)context;
    if (actions & _UA_CLEANUP_PHASE)
        function_calls_unwind((uint64_t)__builtin_frame_address(0));
    return _URC_CONTINUE_UNWIND;
}

_Unwind_Personality_Fn function_stub_personality = personality;

// An unwind rule cannot name a symbol, so each block of 256 bytes starts with the distance from the
// stubs to their targets. A stub has no frame, but libgcc tells frames apart by their CFA: so it
// gets one that no real frame has, and a rule of its own for the stack pointer.
// The section keeps the pool from lying between the pages that every process uses.
// clang-format off
__asm__(".pushsection .text.unlikely, \"ax\", @progbits\n"
        ".balign 256\n"
        ".hidden function_stubs\n .globl function_stubs\n"
        "function_stubs:\n"
        ".cfi_startproc simple\n"
        ".cfi_personality 0x9b, function_stub_personality\n" // indirect, relative, 4 bytes
        ".cfi_def_cfa rsp, 4\n"
        ".cfi_escape 0x16, 7, 2, 0x77, 0\n" // rsp is rsp
        ".cfi_escape 0x10, 16, 13,"         // rip is at
        "  0x80, 0, 0x0b, 0, 0xff, 0x1a, 0x06," // *(rip & -256)
        "  0x80, 0, 0x09, 0xf8, 0x1a, 0x22\n"   // + (rip & -8)
        ".rept " TEXT_OF(FUNCTION_STUB_COUNT) " / 32\n"
        ".quad function_stub_targets - function_stubs\n"
        ".rept 31\n"
        "call function_return_hook\n int3\n int3\n int3\n"
        ".endr\n"
        ".endr\n"
        ".cfi_endproc\n"
        ".popsection");
// clang-format on

static uint64_t stub_at(size_t index) {
    return (uint64_t)function_stubs + index * FUNCTION_STUB_SIZE;
}

static void announce(struct ring *ring, size_t index) {
    RING_WRITE(ring, RECORD_ALIAS, 0, stub_at(index), FUNCTION_STUB_SIZE,
               function_stub_targets[index]);
}

uint64_t function_stubs_find(uint64_t return_address, struct ring *ring) {
    size_t first = return_address * 0x9e3779b97f4a7c15U >> 40;
    for (size_t probe = 0; probe < MAX_PROBES; probe++) {
        size_t index = (first + probe) % FUNCTION_STUB_COUNT;
        if (index % STUBS_PER_BLOCK == 0)
            continue;
        uint64_t target = function_stub_targets[index];
        if (!target && atomic_compare_exchange_strong(&function_stub_targets[index], &target,
                                                      return_address)) {
            has_stubs = true;
            announce(ring, index);
            return stub_at(index);
        }
        if (target == return_address)
            return stub_at(index);
    }
    return 0;
}

void function_stubs_announce(struct ring *ring) {
    for (size_t index = 0; has_stubs && index < FUNCTION_STUB_COUNT; index++)
        if (function_stub_targets[index])
            announce(ring, index);
}

void function_stubs_drop_personality(void) {
    function_stub_personality = NULL;
}

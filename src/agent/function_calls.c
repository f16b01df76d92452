#include "agent/function_calls.h"

#include "agent/api.h"
#include "agent/channel.h"
#include "agent/function_names.h"
#include "agent/function_patches.h"
#include "agent/function_stubs.h"
#include "agent/heap.h"
#include "agent/thread.h"

#include <pthread.h>

enum {
    MAX_OPEN_CALLS = 1 << 16,
    JUMP_BUFFER_STACK_POINTER = 6,
    POINTER_ROTATION = 17,
};

struct open_call {
    uint64_t place; // of its return address; for ROLE_OPEN, a word further out
    uint32_t identity;
    uint8_t role, marks;
    bool is_part;
    bool is_on_own_stack; // rather than a coroutine's or a signal handler's
};

_Thread_local bool function_calls_are_ignored;

// A list passes from thread to thread with the slot.
static struct open_call *lists[WIRE_MAX_SLOTS];
static _Thread_local struct open_call *calls;
static _Thread_local size_t depth, list_slot;
static pthread_key_t exit_key;

// pthread_exit and cancellation stop unwinding just short of the last stub.
static void on_thread_exit(void *unused) {
    (void)unused;
    function_calls_end_all();
}

void function_calls_initialise(void) {
    pthread_key_create(&exit_key, on_thread_exit);
}

static const struct open_call *innermost(void) {
    return depth ? &calls[depth - 1] : NULL;
}

static void end_innermost(void) {
    unsigned marks = calls[--depth].marks;
    if (marks & MAKES_SCOPE)
        api_scope_end();
    if (marks & MAKES_UNIT)
        api_unit_end();
}

// Places on different stacks cannot be compared. The thread's own stack counts as the outermost.
static void end_up_to(struct thread *thread, uint64_t place) {
    bool is_own = stack_bounds_include(&thread->bounds, place);
    while (depth && (innermost()->is_on_own_stack == is_own ? innermost()->place <= place : is_own))
        end_innermost();
}

// NULL if nothing may be written now. The allocator's hooks may be in the middle of a record.
static struct thread *start_work(void) {
    if (function_calls_are_ignored || heap_calls.is_inside)
        return NULL;
    function_calls_are_ignored = true;
    atomic_signal_fence(memory_order_seq_cst);
    struct thread *thread = thread_for(WIRE_ANY);
    function_calls_are_ignored = thread != NULL;
    return thread;
}

static void finish_work(void) {
    atomic_signal_fence(memory_order_seq_cst);
    function_calls_are_ignored = false;
}

static bool has_room(const struct thread *thread) {
    if (!calls) {
        list_slot = thread->slot;
        if (!lists[list_slot])
            lists[list_slot] = system_allocate(MAX_OPEN_CALLS * sizeof *calls);
        calls = lists[list_slot];
        pthread_setspecific(exit_key, calls);
    }
    return calls && depth < MAX_OPEN_CALLS;
}

static void count_lost(void) {
    agent_process.header->lost_records++;
    CHANNEL_NOTE_ONCE(WIRE_SCOPES,
                      "some calls are no scopes: the chosen functions nest too deeply, "
                      "or are called from too many places");
}

// A function that goes on in a part that the compiler split off it is still in one call.
static bool continues_innermost(const struct wire_function *function) {
    return function->is_part && depth && !innermost()->is_part &&
           innermost()->identity == function->identity;
}

static void begin(struct thread *thread, const struct patched_function *patched,
                  const struct function_registers *registers, uint64_t place) {
    const struct wire_function *function = patched->listed;
    uint8_t marks = continues_innermost(function) ? 0 : function->marks;
    calls[depth++] =
        (struct open_call){place, function->identity, function->role,
                           marks, function->is_part,  stack_bounds_include(&thread->bounds, place)};
    char buffer[FUNCTION_NAME_SIZE];
    const char *name = function_names_read(&function->expression, registers, thread->tid, buffer);
    if (!name)
        name = patched->name;
    if (marks & MAKES_UNIT)
        api_unit_begin(name);
    if (marks & MAKES_SCOPE)
        api_scope_begin(name);
}

static void begin_call(struct thread *thread, const struct patched_function *patched,
                       struct function_registers *registers) {
    uint64_t stub = registers->return_address;
    if (!function_stubs_contain(stub))
        stub = function_stubs_find(stub, &thread->events);
    if (!stub || !has_room(thread)) {
        count_lost();
        return;
    }
    registers->return_address = stub;
    begin(thread, patched, registers, (uint64_t)&registers->return_address);
}

// glibc hides the pointers in a jmp_buf with a secret from the thread's control block.
static uint64_t stack_pointer_after_jump(const uint64_t *buffer) {
    uint64_t secret, hidden = buffer[JUMP_BUFFER_STACK_POINTER];
    __asm__("mov %%fs:0x30, %0" : "=r"(secret));
    return (hidden >> POINTER_ROTATION | hidden << (64 - POINTER_ROTATION)) ^ secret;
}

static void enter(struct thread *thread, const struct patched_function *patched,
                  struct function_registers *registers) {
    uint64_t place = (uint64_t)&registers->return_address, beyond = place + sizeof place;
    enum function_role role = patched->listed->role;
    // After a tail call the caller's scope lasts, and one return ends both.
    bool is_tail_call = function_stubs_contain(registers->return_address);
    bool is_boundary = role == ROLE_OPEN || role == ROLE_CLOSE;
    end_up_to(thread, is_tail_call ? place - 1 : is_boundary ? beyond : place);
    if (role == ROLE_CALL || role == ROLE_CLOSE)
        begin_call(thread, patched, registers);
    else if (role == ROLE_OPEN && !(depth && innermost()->role == ROLE_CLOSE) && has_room(thread))
        begin(thread, patched, registers, beyond);
    else if (role == ROLE_LONGJMP)
        end_up_to(thread, stack_pointer_after_jump((const uint64_t *)registers->arguments[0]) - 1);
}

void *function_calls_enter(struct function_registers *registers) {
    const struct patched_function *patched = &function_patches[(uint32_t)registers->tag];
    struct thread *thread = registers->return_address ? start_work() : NULL;
    if (thread) {
        enter(thread, patched, registers);
        finish_work();
    }
    return patched->original;
}

static void end_calls(uint64_t place) {
    struct thread *thread = depth ? start_work() : NULL;
    if (thread) {
        end_up_to(thread, place);
        finish_work();
    }
}

void function_calls_return(struct function_registers *registers) {
    registers->return_address = function_stubs_original(registers->return_address);
    end_calls((uint64_t)&registers->return_address);
}

void function_calls_unwind(uint64_t stack_pointer) {
    end_calls(stack_pointer);
    size_t count = depth;
    while (count && calls[count - 1].role == ROLE_OPEN)
        count--;
    if (count)
        end_calls(calls[count - 1].place);
}

void function_calls_end_all(void) {
    if (!depth || !start_work())
        return;
    while (depth)
        end_innermost();
    finish_work();
}

// The calls stay listed, since a signal handler may have forked in the middle of a hook. The list
// leaves its slot, which another thread may get.
void function_calls_forget(void) {
    for (size_t index = 0; index < depth; index++)
        calls[index].marks = 0;
    if (calls && lists[list_slot] == calls)
        lists[list_slot] = NULL;
}

#include "agent/function_patches.h"

#include "agent/channel.h"
#include "agent/function_calls.h"
#include "agent/function_stubs.h"
#include "agent/patch.h"
#include "agent/state.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

enum {
    MAX_FUNCTIONS = 1 << 16,
    MAX_SYMBOL_IN_NOTE = 300,
    // The first answer for a large library takes a second. One that is stopped never comes.
    REPLY_TIMEOUT_SECONDS = 20,
};

struct patched_function function_patches[MAX_FUNCTIONS];
static size_t first_free = 1, end_of_used = 1; // no patch has the tag zero
static bool has_given_up;

static bool wait_for_message(int socket) {
    struct timespec left = {.tv_sec = REPLY_TIMEOUT_SECONDS};
    long result;
    do
        result = SYSTEM_CALL(SYS_ppoll, (&(struct pollfd){socket, POLLIN, 0}), 1, &left, NULL, 0);
    while (result == -EINTR);
    has_given_up = result == 0;
    return result > 0;
}

static bool wait_for_reply(int socket) {
    char start[2];
    while (wait_for_message(socket)) {
        if (SYSTEM_CALL(SYS_recvfrom, socket, start, sizeof start, MSG_PEEK | MSG_DONTWAIT) != 1)
            return true;
        SYSTEM_CALL(SYS_recvfrom, socket, start, 1, MSG_DONTWAIT);
    }
    return false;
}

static bool receive_list(int socket, struct function_list *list) {
    struct wire_function_reply reply = {0};
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {0};
    struct msghdr envelope = {.msg_iov = &(struct iovec){&reply, sizeof reply},
                              .msg_iovlen = 1,
                              .msg_control = &control,
                              .msg_controllen = sizeof control};
    if (SYSTEM_CALL(SYS_recvmsg, socket, &envelope, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) <= 0)
        return false;
    bool is_genuine = reply.token == agent_settings.reply_token;
    if (control.header.cmsg_len != CMSG_LEN(sizeof(int)))
        return is_genuine && !reply.count;
    int file;
    memcpy(&file, CMSG_DATA(&control.header), sizeof file);
    long start =
        is_genuine ? SYSTEM_CALL(SYS_mmap, 0, reply.size, PROT_READ, MAP_PRIVATE, file, 0) : -EPERM;
    SYSTEM_CALL(SYS_close, file);
    if (start >= 0)
        *list = (struct function_list){(const void *)start, reply.count, reply.size};
    return start >= 0;
}

// If the recorder ends instead of answering, its end of the pair closes, which ends the wait.
bool function_patches_ask(enum wire_message_type question, uint64_t key,
                          struct function_list *list) {
    int ends[2] = {-1, -1};
    if (has_given_up ||
        SYSTEM_CALL(SYS_socketpair, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return false;
    bool is_sent = SYSTEM_CALL(SYS_write, ends[0], &key, sizeof key) > 0 &&
                   channel_send(question, 0, NULL, &ends[1], 1);
    SYSTEM_CALL(SYS_close, ends[1]);
    bool is_answered = is_sent && wait_for_reply(ends[0]) && receive_list(ends[0], list);
    SYSTEM_CALL(SYS_close, ends[0]);
    return is_answered;
}

// The loader would apply text relocations after the patch, and over it.
const char *function_patches_obstacle(const struct link_map *module) {
    for (const ElfW(Dyn) *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_TEXTREL ||
            (entry->d_tag == DT_FLAGS && entry->d_un.d_val & DF_TEXTREL))
            return "its module has text relocations";
    return NULL;
}

static const char *patch(const struct link_map *module, const char *texts,
                         const struct wire_function *function) {
    if (patch_has_shadow_stack())
        return "its return address is guarded by a shadow stack";
    if (function_patches_obstacle(module))
        return function_patches_obstacle(module);
    while (first_free < MAX_FUNCTIONS && function_patches[first_free].listed)
        first_free++;
    if (first_free == MAX_FUNCTIONS)
        return "too many functions are patched already";
    struct patched_function *entry = &function_patches[first_free];
    *entry = (struct patched_function){function, texts + function->name, NULL};
    const char *refusal =
        patch_entry_tagged((void *)(module->l_addr + function->address), function->size,
                           function_entry_hook, (uint32_t)first_free, &entry->original);
    if (refusal)
        entry->listed = NULL;
    else if (first_free >= end_of_used)
        end_of_used = first_free + 1;
    return refusal;
}

// The name is cut, so that the reason always fits.
static void report_refusal(const char *symbol, const char *reason) {
    char name[MAX_SYMBOL_IN_NOTE] = "";
    size_t length = strlen(symbol);
    memcpy(name, symbol, length < sizeof name ? length : sizeof name - 1);
    channel_send(MESSAGE_REFUSED, 0, (const char *const[]){name, ": ", reason, NULL}, NULL, 0);
}

struct function_list function_patches_apply(const struct link_map *module, uint64_t key) {
    struct function_list list = {0};
    if (!function_patches_ask(MESSAGE_FUNCTIONS, key, &list))
        CHANNEL_NOTE(WIRE_SCOPES, "no function of ", *module->l_name ? module->l_name : "a program",
                     " became a scope: its process could not get their addresses from wick");
    const char *texts = (const char *)list.functions;
    bool was_ignored = function_calls_are_ignored;
    function_calls_are_ignored = true;
    for (size_t index = 0; index < list.count; index++) {
        const struct wire_function *function = &list.functions[index];
        if (function->role == ROLE_LLVM_UNWINDER) {
            function_stubs_drop_personality();
            continue;
        }
        const char *refusal = patch(module, texts, function);
        // Without wick's own patches a scope only ends later.
        if (refusal && function->role < ROLE_LONGJMP)
            report_refusal(texts + function->symbol, refusal);
    }
    function_calls_are_ignored = was_ignored;
    return list;
}

void function_patches_forget(struct function_list list) {
    if (!list.count)
        return;
    for (size_t tag = 1; tag < end_of_used; tag++)
        if ((uint64_t)function_patches[tag].listed - (uint64_t)list.functions < list.size)
            function_patches[tag].listed = NULL;
    first_free = 1;
    SYSTEM_CALL(SYS_munmap, list.functions, list.size);
}

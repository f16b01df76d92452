#include "record/agent/function_requests.h"

#include "base/text.h"
#include "record/agent/function_choice.h"
#include "record/agent/function_hints.h"
#include "record/agent/script_probes.h"
#include "record/instructions/copy_catalog.h"
#include "record/watchers.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    // A wide glob must leave room for the recording's other notes.
    MAX_LISTED_REFUSALS = 20,
    MAX_COUNTED_REFUSALS = 100000,
};

void function_requests_note_refusal(struct function_requests *requests, struct recording *recording,
                                    const char *text) {
    if (requests->refusals.texts.count < MAX_COUNTED_REFUSALS &&
        interner_add(&requests->refusals, text) <= MAX_LISTED_REFUSALS)
        recording_note(recording, SOURCE_SCOPES, "cannot patch %s", text);
}

static const struct function_choice *choice_for(struct function_requests *requests,
                                                struct recording *recording,
                                                const struct module *module) {
    const function_rules *rules = &recording->options->functions;
    struct function_choice *choice = map_get_pointer(&requests->choices, (uint64_t)module);
    if (choice)
        return choice;
    if (!requests->has_matched)
        requests->has_matched = allocate_zeroed(rules->count, sizeof(bool));
    choice = allocate_zeroed(1, sizeof *choice);
    if (!module->is_agent)
        *choice = function_choice_make(rules, requests->has_matched, module);
    map_put(&requests->choices, (uint64_t)module, (uint64_t)choice);
    ARRAY_EACH (refusal, choice->refusals) {
        char *text = allocate_format("%.300s: %s", refusal->name, refusal->reason);
        function_requests_note_refusal(requests, recording, text);
        free(text);
    }
    return choice;
}

// A list may be larger than a socket takes without waiting.
static int seal_in_file(const byte_array *bytes) {
    int file = memfd_create("wick-functions", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0)
        return -1;
    if (write(file, bytes->items, bytes->count) == (ssize_t)bytes->count &&
        fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE) == 0)
        return file;
    close(file);
    return -1;
}

static void send_choice(const struct recording *recording, int socket,
                        const struct function_choice *choice) {
    struct wire_function_reply reply = {recording->settings.reply_token, choice->count,
                                        choice->list.count};
    struct msghdr envelope = {.msg_iov = &(struct iovec){&reply, sizeof reply}, .msg_iovlen = 1};
    union {
        char bytes[CMSG_SPACE(sizeof(int))];
        struct cmsghdr header;
    } control = {{0}};
    int file = choice->count ? seal_in_file(&choice->list) : -1;
    if (file >= 0) {
        control.header = (struct cmsghdr){CMSG_LEN(sizeof file), SOL_SOCKET, SCM_RIGHTS};
        memcpy(CMSG_DATA(&control.header), &file, sizeof file);
        envelope.msg_control = &control;
        envelope.msg_controllen = sizeof control;
    }
    sendmsg(socket, &envelope, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (file >= 0)
        close(file);
}

// The recorder may be root, and must not be made to speak to anything but the target. Only the ends
// of a pair have a peer without a name.
static bool is_end_of_pair(int socket) {
    struct sockaddr_un peer = {0};
    socklen_t size = sizeof peer;
    return getpeername(socket, (struct sockaddr *)&peer, &size) == 0 &&
           peer.sun_family == AF_UNIX && size == sizeof peer.sun_family;
}

static bool receive_key(int socket, uint64_t *key) {
    return is_end_of_pair(socket) && recv(socket, key, sizeof *key, MSG_DONTWAIT) == sizeof *key;
}

void function_requests_answer(struct function_requests *requests, struct recording *recording,
                              uint32_t pid, int socket) {
    uint64_t key;
    if (!(recording->settings.flags & WIRE_FUNCTIONS) || !receive_key(socket, &key))
        return;
    watchers_code_loaded(recording, pid, key);
    const struct module *module = modules_find(&recording->modules, key);
    if (!recording->options->functions.count)
        send_choice(recording, socket, &(struct function_choice){0});
    else if (module)
        send_choice(recording, socket, choice_for(requests, recording, module));
}

void function_requests_answer_probes(struct recording *recording, int socket) {
    uint64_t key;
    const struct module *module =
        receive_key(socket, &key) ? modules_find(&recording->modules, key) : NULL;
    if (!module)
        return;
    struct function_choice choice = script_probes_choose(module);
    send_choice(recording, socket, &choice);
    function_choice_clear(&choice);
}

void function_requests_answer_copies(struct recording *recording, uint32_t pid, int socket) {
    uint64_t key;
    if (!recording->copies || !receive_key(socket, &key))
        return;
    // Probes go in first, so that the agent sees them and does not copy their functions.
    watchers_code_loaded(recording, pid, key);
    struct module *module = modules_find(&recording->modules, key);
    if (module)
        send_choice(recording, socket, copy_catalog_answer(recording->copies, module, socket));
}

// A preset has several rules, of which one is enough.
static bool has_matched(const struct function_requests *requests, const function_rules *rules,
                        const char *request) {
    for (size_t index = 0; requests->has_matched && index < rules->count; index++)
        if (rules->items[index].request == request && requests->has_matched[index])
            return true;
    return false;
}

static void note_unmatched(const struct function_requests *requests, struct recording *recording,
                           const struct function_rule *rule) {
    struct suggestions near = {.wanted = rule->glob};
    bool is_typed = text_starts_with(rule->request, rule->glob); // and not a part of a preset
    MAP_EACH (entry, requests->choices)
        if (is_typed)
            function_hints_offer(&near, (const struct module *)entry->key);
    recording_note(recording, SOURCE_SCOPES, "--%s '%s' matched no function%s",
                   rule->marks & MAKES_UNIT ? "unit" : "scope", rule->request,
                   function_hints_finish(&near).text);
}

void function_requests_report(const struct function_requests *requests,
                              struct recording *recording) {
    const function_rules *rules = &recording->options->functions;
    ARRAY_EACH (rule, *rules)
        if (rule->request && !has_matched(requests, rules, rule->request))
            note_unmatched(requests, recording, rule);
    size_t refused = requests->refusals.texts.count;
    if (refused > MAX_LISTED_REFUSALS)
        recording_note(recording, SOURCE_SCOPES, "cannot patch %zu more of the chosen functions",
                       refused - MAX_LISTED_REFUSALS);
}

void function_requests_clear(struct function_requests *requests) {
    MAP_EACH (entry, requests->choices) {
        function_choice_clear((struct function_choice *)entry->value);
        free((void *)entry->value);
    }
    map_clear(&requests->choices);
    free(requests->has_matched);
    interner_clear(&requests->refusals);
    *requests = (struct function_requests){0};
}

#include "record/probes/probes.h"

#include "record/probes/probe_sites.h"
#include "record/probes/probe_tracepoints.h"
#include "record/probes/uprobe_group.h"

struct entry {
    struct probe probe;
    struct probe_tracepoint tracepoints[PROBE_SIDES];
};

struct probes {
    struct uprobe_client client;
    struct recording *recording;
    struct uprobes *uprobes; // NULL if all are tracepoints
    ARRAY(struct entry) entries;
    bool has_started;
};

static bool choose(struct uprobe_client *client, struct uprobes *uprobes,
                   const struct uprobe_file *file, struct error *error) {
    ARRAY_EACH (entry, ((struct probes *)client)->entries)
        if (!probe_sites_choose(&entry->probe, uprobes, file, error))
            return false;
    return true;
}

// With an end and the next beginning lost, two spans would pass for one.
static void take_loss(struct uprobe_client *client) {
    ARRAY_EACH (entry, ((struct probes *)client)->entries)
        probe_abandon_spans(&entry->probe, NULL);
}

// The program is running, so the rest is still recorded.
static void fail_late(struct probes *probes, const struct error *cause) {
    recording_note(probes->recording, SOURCE_PROBES, "%s", cause->message);
    error_set(&probes->recording->failure, "not every --probe could be recorded; %s has the rest",
              probes->recording->options->output);
}

static void close_probes(void *state) {
    struct probes *probes = state;
    uprobes_close(probes->uprobes);
    ARRAY_EACH (entry, probes->entries) {
        struct error error;
        if (probes->has_started &&
            !probe_sites_check(&entry->probe, "any file that the program ran", &error))
            fail_late(probes, &error);
        for (size_t side = 0; side < PROBE_SIDES; side++)
            probe_tracepoint_clear(&entry->tracepoints[side]);
        probe_finish(&entry->probe);
    }
    free(probes->entries.items);
    free(probes);
}

static bool parse(struct probes *probes, struct entry *entry, const char *text,
                  struct error *error) {
    struct probe *probe = &entry->probe;
    const char *expected = probe_spec_parse(&probe->spec, text);
    if (expected)
        return error_set(error, "'%s' is not %s", text, expected);
    for (const struct entry *other = probes->entries.items; other < entry; other++)
        if (strcmp(other->probe.spec.kind, probe->spec.kind) == 0)
            return error_set(error, "'%s' and '%s' would both be probe:%s; add :as=NAME to one",
                             other->probe.spec.text, text, probe->spec.kind);
    struct stat status;
    if (probe->spec.file && stat(probe->spec.file, &status) != 0)
        return error_set(error, "cannot read %s: %m", probe->spec.file);
    probe->file_key = probe->spec.file ? wire_file_key(&status) : 0;
    probe_start(probe, probes->recording);
    return true;
}

// A probe that is missing now may be in a file that the program will run or load. That is not
// waited for if there can be no such file, or if a USDT probe's name is just misspelt.
static bool check_or_wait(struct probes *probes, struct probe *probe, struct error *error) {
    const struct recording *recording = probes->recording;
    char *searched =
        recording->options->pid
            ? allocate_format("process %d or its libraries", (int)recording->options->pid)
            : allocate_format("%s or its libraries", recording->program);
    bool is_found = probe_sites_check(probe, searched, error);
    free(searched);
    if (is_found)
        return true;
    const struct suggestions *near = &probe->near[probe_missing_side(probe)];
    if (probe->spec.file || !uprobes_may_meet_more(probes->uprobes) ||
        (probe->spec.type == PROBE_USDT && near->count))
        return false;
    char *line =
        allocate_format("%s is not in %s or its libraries; looking in what it runs and loads",
                        near->wanted, recording->program);
    recording->options->say(line);
    free(line);
    return true;
}

static bool open_uprobes(struct probes *probes, struct error *error) {
    probes->uprobes = uprobes_open(probes->recording, &probes->client, error);
    if (!probes->uprobes || !uprobes_offer_program(probes->uprobes, error))
        return false;
    ARRAY_EACH (entry, probes->entries)
        if (entry->probe.spec.file &&
            !uprobes_offer_path(probes->uprobes, entry->probe.spec.file, error))
            return false;
    ARRAY_EACH (entry, probes->entries)
        if (!check_or_wait(probes, &entry->probe, error))
            return false;
    return uprobes_listen(probes->uprobes, error);
}

static bool open_all(struct probes *probes, struct error *error) {
    const text_array *texts = &probes->recording->options->probes;
    bool has_uprobes = false;
    ARRAY_EXTEND(probes->entries, texts->count);
    ARRAY_EACH (entry, probes->entries) {
        struct probe *probe = &entry->probe;
        if (!parse(probes, entry, texts->items[entry - probes->entries.items], error))
            return false;
        has_uprobes |= probe->spec.type != PROBE_TRACEPOINT;
        for (enum probe_side side = 0; side < PROBE_SIDES; side++)
            if (probe->spec.type == PROBE_TRACEPOINT && probe->spec.names[side] &&
                !probe_tracepoint_open(&entry->tracepoints[side], probe, side, error))
                return false;
    }
    return !has_uprobes || open_uprobes(probes, error);
}

static void *open_probes(struct recording *recording, struct error *error) {
    struct probes *probes = allocate_zeroed(1, sizeof *probes);
    *probes = (struct probes){{SOURCE_PROBES, choose, take_loss}, .recording = recording};
    if (!open_all(probes, error)) {
        close_probes(probes);
        return NULL;
    }
    probes->has_started = true;
    recording_add_source(recording, SOURCE_PROBES, "every hit, through perf");
    return probes;
}

static void merged(void *state) {
    struct probes *probes = state;
    struct error error;
    if (probes->uprobes && !uprobes_merged(probes->uprobes, &error))
        fail_late(probes, &error);
}

static void code_loaded(void *state, uint32_t pid, uint64_t key) {
    struct probes *probes = state;
    struct error error;
    if (probes->uprobes && !uprobes_code_loaded(probes->uprobes, pid, key, &error))
        fail_late(probes, &error);
}

static void flush(void *state) {
    ARRAY_EACH (entry, ((struct probes *)state)->entries)
        probe_flush(&entry->probe);
}

static void thread_ended(void *state, struct thread *thread, uint64_t time) {
    (void)time;
    ARRAY_EACH (entry, ((struct probes *)state)->entries)
        probe_abandon_spans(&entry->probe, thread);
}

static void process_ending(void *state, struct process *process) {
    ARRAY_EACH (thread, process->threads)
        thread_ended(state, *thread, process->unit.end);
}

static struct capability capability(void) {
    static const char remedy[] = "run as root, where perf_event_open is allowed";
    struct error error;
    struct uprobe_group group;
    if (!uprobe_group_open(&group, &error))
        return capability_found("probes", CAPABILITY_LIMITED, remedy, "none: %.*s",
                                (int)strcspn(error.message, ":"), error.message);
    uprobe_group_close(&group);
    if (perf_probe(&error) != PERF_KERNEL)
        return capability_found("probes", CAPABILITY_LIMITED, remedy,
                                "none: perf_event_open is refused");
    return capability_found("probes", CAPABILITY_AVAILABLE, NULL,
                            "USDT probes, functions and tracepoints");
}

const struct watcher probes_watcher = {.source = SOURCE_PROBES,
                                       .open = open_probes,
                                       .merged = merged,
                                       .flush = flush,
                                       .code_loaded = code_loaded,
                                       .thread_ended = thread_ended,
                                       .process_ending = process_ending,
                                       .close = close_probes,
                                       .capability = capability};

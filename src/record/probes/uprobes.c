#include "record/probes/uprobes.h"

#include "record/probes/uprobe_event.h"
#include "record/processes.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

struct uprobes {
    struct uprobe_files files;
    struct uprobe_client *client;
    struct uprobe_group group;
    uprobe_event_array waiting, opened;
    ARRAY(int) descriptors; // of the files of the waiting events
    uint64_t last_key;      // of the file of the last of those
    struct perf_listener swap_guard;
    bool may_swap;
    size_t site_count;
    size_t module_count;     // when the processes were last searched
    bool is_unheld;          // the files being offered may be running already
    struct map unheld_paths; // of those that got probes, by key, until an agent says it waited
};

static bool offer(struct uprobe_files *files, const struct uprobe_file *file, struct error *error) {
    struct uprobes *uprobes = (struct uprobes *)files;
    size_t before = uprobes->site_count;
    bool is_taken = uprobes->client->choose(uprobes->client, uprobes, file, error);
    if (uprobes->is_unheld && uprobes->site_count > before)
        map_put(&uprobes->unheld_paths, file->key, (uint64_t)allocate_copy(file->path));
    return is_taken;
}

struct uprobes *uprobes_open(struct recording *recording, struct uprobe_client *client,
                             struct error *error) {
    struct uprobe_group group;
    if (!uprobe_group_open(&group, error))
        return NULL;
    if (!perf_track(recording->perf, error)) {
        uprobe_group_close(&group);
        return NULL;
    }
    struct uprobes *uprobes = allocate_zeroed(1, sizeof *uprobes);
    *uprobes = (struct uprobes){
        .files = {.recording = recording, .offer = offer}, .client = client, .group = group};
    recording->settings.flags |= WIRE_FUNCTIONS; // the agent then waits after loading a file
    return uprobes;
}

static void drop_waiting(struct uprobes *uprobes) {
    ARRAY_EACH (event, uprobes->waiting)
        ARRAY_PUSH(uprobes->opened, *event);
    ARRAY_EACH (descriptor, uprobes->descriptors)
        close(*descriptor);
    uprobes->waiting.count = uprobes->descriptors.count = uprobes->last_key = 0;
}

void uprobes_close(struct uprobes *uprobes) {
    if (!uprobes)
        return;
    struct recording *recording = uprobes->files.recording;
    if (recording->perf)
        perf_withdraw(recording->perf, &uprobes->swap_guard);
    if (uprobes->may_swap && recording->totals->processes > 1)
        recording_note(recording, uprobes->client->source,
                       "hits may be missing: before Linux 6.12, a forked process can lose its "
                       "probes when a relative exits");
    drop_waiting(uprobes);
    ARRAY_EACH (event, uprobes->opened)
        uprobe_event_destroy(*event, recording);
    uprobe_group_close(&uprobes->group);
    MAP_EACH (entry, uprobes->unheld_paths) {
        recording_note(recording, uprobes->client->source,
                       "%s ran before its probes were set, so hits may be missing",
                       (const char *)entry->value);
        free((char *)entry->value);
    }
    map_clear(&uprobes->unheld_paths);
    uprobe_files_clear(&uprobes->files);
    free(uprobes->waiting.items);
    free(uprobes->opened.items);
    free(uprobes->descriptors.items);
    free(uprobes);
}

bool uprobes_offer_path(struct uprobes *uprobes, const char *path, struct error *error) {
    return uprobe_files_of_program(&uprobes->files, path, error);
}

bool uprobes_offer_program(struct uprobes *uprobes, struct error *error) {
    const struct recording *recording = uprobes->files.recording;
    if (recording->options->pid)
        return uprobe_files_of_process(&uprobes->files, (uint32_t)recording->options->pid, error);
    return uprobes_offer_path(uprobes, recording->program, error);
}

bool uprobes_may_meet_more(const struct uprobes *uprobes) {
    return uprobes->files.may_load_more;
}

bool uprobes_add(struct uprobes *uprobes, const struct uprobe_file *file,
                 const struct uprobe_site *site, struct error *error) {
    struct placed_site placed = {.site = *site};
    if (uprobes->site_count == UPROBE_MOST_SITES)
        return error_set(error, "the probes have more than %d sites", UPROBE_MOST_SITES);
    // A function may start with a USDT site, and all probes of one instruction must agree on this.
    uint64_t semaphore = site->semaphore;
    ARRAY_EACH (usdt, file->usdt.list)
        if (usdt->address == site->address)
            semaphore = usdt->semaphore;
    if (!image_offset_of_address(file->image, site->address, PF_X, &placed.offset) ||
        (semaphore &&
         !image_offset_of_address(file->image, semaphore, PF_W, &placed.semaphore_offset)))
        return error_set(error, "%s lies outside the code of %s", site->name, file->path);
    if (uprobes->last_key != file->key)
        ARRAY_PUSH(uprobes->descriptors, fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0));
    uprobes->last_key = file->key;
    placed.file = uprobes->descriptors.items[uprobes->descriptors.count - 1];
    placed.site.name = placed.name = allocate_format("%s in %s", site->name, file->path);
    uprobe_events_add(&uprobes->waiting, uprobes->client, placed);
    uprobes->site_count++;
    return true;
}

// To switch quickly between related tasks, the kernel swaps their perf events. But it decides which
// processes keep a uprobe by whom each event was made for, so one task's exit then takes the probes
// out of another. An inherited event with PERF_SAMPLE_READ, allowed since Linux 6.12, stops swaps.
static void forbid_swaps(struct uprobes *uprobes, bool is_late) {
    struct error unused;
    uprobes->swap_guard.attributes = (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .sample_type = PERF_SAMPLE_READ};
    uprobes->may_swap = !(is_late ? perf_listen_late : perf_listen)(uprobes->files.recording->perf,
                                                                    &uprobes->swap_guard, &unused);
}

static bool open_waiting(struct uprobes *uprobes, bool is_late, struct error *error) {
    if (uprobes->waiting.count && !uprobes->swap_guard.attributes.sample_type)
        forbid_swaps(uprobes, is_late);
    bool is_open = true;
    for (size_t index = 0; index < uprobes->waiting.count && is_open; index++) {
        char *name = allocate_format("sites_%zu", uprobes->opened.count + index);
        is_open = uprobe_event_open(uprobes->waiting.items[index], &uprobes->group, name,
                                    uprobes->files.recording->perf, is_late, error);
        free(name);
    }
    drop_waiting(uprobes);
    return is_open;
}

bool uprobes_listen(struct uprobes *uprobes, struct error *error) {
    return open_waiting(uprobes, false, error);
}

bool uprobes_code_loaded(struct uprobes *uprobes, uint32_t pid, uint64_t key, struct error *error) {
    free((char *)map_remove(&uprobes->unheld_paths, key));
    if (map_get(&uprobes->files.seen, key))
        return true;
    bool is_taken = uprobe_files_of_process(&uprobes->files, pid, error);
    return open_waiting(uprobes, true, error) && is_taken;
}

// A process without an agent is heard of only through the modules that perf's records add.
bool uprobes_merged(struct uprobes *uprobes, struct error *error) {
    struct recording *recording = uprobes->files.recording;
    if (recording->modules.by_key.count == uprobes->module_count)
        return true;
    uprobes->module_count = recording->modules.by_key.count;
    uprobes->is_unheld = true;
    bool is_taken = uprobe_files_of_modules(&uprobes->files, error);
    uprobes->is_unheld = false;
    return open_waiting(uprobes, true, error) && is_taken;
}

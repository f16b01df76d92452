#include "record/probes/uprobe_event.h"

#include "record/perf/perf_rings.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    NOT_SUPPORTED = 524, // the kernel's ENOTSUPP, which has no name or text outside it
    STACK_MEMORY = 2 << 10,
};

static const char TRIAL_EVENT[] = "trial";

static void take_hit(struct hit_listener *listener, const struct hit *hit) {
    struct uprobe_event *event = (struct uprobe_event *)listener;
    uint64_t number = tracepoint_number(event->site_field, hit->sample);
    if (number >= event->sites.count)
        return;
    const struct uprobe_site *site = &event->sites.items[number].site;
    struct uprobe_value values[UPROBE_MOST_FETCHES];
    for (size_t index = 0; index < site->fetch_count; index++)
        values[index] = uprobe_fetch_read(&site->fetches[index], event->fields[index], hit->sample);
    site->on_hit(site, hit, values);
}

static void take_loss(struct hit_listener *listener) {
    struct uprobe_client *client = ((struct uprobe_event *)listener)->client;
    if (client->on_lost)
        client->on_lost(client);
}

// Returns the types, which the caller frees.
static char *describe_fields(struct placed_site *placed) {
    char *types = NULL;
    size_t sizes[2];
    FILE *definitions = open_memstream(&placed->fields, &sizes[0]);
    FILE *type_list = open_memstream(&types, &sizes[1]);
    fprintf(type_list, "%u", placed->site.stack_size);
    for (size_t index = 0; index < placed->site.fetch_count; index++)
        uprobe_fetch_define(&placed->site.fetches[index], index, definitions, type_list);
    fclose(definitions);
    fclose(type_list);
    return types;
}

void uprobe_events_add(uprobe_event_array *events, struct uprobe_client *client,
                       struct placed_site placed) {
    char *types = describe_fields(&placed);
    ARRAY_EACH (event, *events) {
        if (strcmp((*event)->types, types) == 0) {
            ARRAY_PUSH((*event)->sites, placed);
            free(types);
            return;
        }
    }
    struct uprobe_event *event = allocate_zeroed(1, sizeof *event);
    *event = (struct uprobe_event){
        .listener = {client->source, placed.site.stack_size, take_hit, .on_lost = take_loss},
        .client = client,
        .types = types};
    ARRAY_PUSH(event->sites, placed);
    ARRAY_PUSH(*events, event);
}

static bool define(const struct uprobe_group *group, const char *name,
                   const struct placed_site *sites, size_t count, struct error *error) {
    for (size_t index = 0; index < count; index++) {
        const struct placed_site *site = &sites[index];
        char *fields = allocate_format("site=\\%zu:u32%s", index, site->fields);
        bool is_defined = uprobe_group_define(group, name, site->file, site->offset,
                                              site->semaphore_offset, fields);
        free(fields);
        if (!is_defined)
            return error_set(error, "the kernel refuses to define a probe at %s (%m)", site->name);
    }
    return true;
}

// The kernel looks at an instruction only when it is mapped in a process that is listened to. If it
// first objects when the program maps it, nobody is told. So the recorder tries it on itself.
static int open_on_self(const struct perf_listener *listener, const struct placed_site *sites,
                        size_t count) {
    void **pages = allocate_zeroed(count, sizeof *pages);
    for (size_t index = 0; index < count; index++)
        pages[index] = mmap(NULL, WIRE_PAGE, PROT_READ, MAP_PRIVATE, sites[index].file,
                            (off_t)(sites[index].offset / WIRE_PAGE * WIRE_PAGE));
    int descriptor = perf_open_event((struct perf_event_attr){.type = PERF_TYPE_TRACEPOINT,
                                                              .config = listener->attributes.config,
                                                              .disabled = true},
                                     0, -1);
    int cause = errno;
    for (size_t index = 0; index < count; index++)
        if (pages[index] != MAP_FAILED)
            munmap(pages[index], WIRE_PAGE);
    free(pages);
    errno = cause;
    return descriptor;
}

static bool are_accepted(const struct uprobe_group *group, const struct placed_site *sites,
                         size_t count) {
    struct tracepoint tracepoint = {0};
    struct perf_listener listener = {0};
    struct error unused;
    int trial = define(group, TRIAL_EVENT, sites, count, &unused) &&
                        tracepoint_load(&tracepoint, group->name, TRIAL_EVENT, &listener, &unused)
                    ? open_on_self(&listener, sites, count)
                    : -1;
    if (trial >= 0)
        close(trial);
    tracepoint_clear(&tracepoint);
    uprobe_group_remove(group, TRIAL_EVENT);
    return trial >= 0;
}

static bool explain_refusal(const struct uprobe_event *event, const struct uprobe_group *group,
                            struct error *error) {
    if (errno != NOT_SUPPORTED && errno != ENOEXEC && errno != EILSEQ && errno != EOPNOTSUPP)
        return error_set(error, "the kernel refuses to probe %s (%m)", event->sites.items->name);
    const struct placed_site *sites = event->sites.items;
    for (size_t count = event->sites.count; count > 1;) {
        size_t half = count / 2;
        bool is_later = are_accepted(group, sites, half);
        sites += is_later ? half : 0;
        count = is_later ? count - half : half;
    }
    return error_set(error,
                     "the kernel cannot probe the instruction at %s; it refuses some, such as "
                     "those with a lock or segment prefix",
                     sites->name);
}

static void find_fields(struct uprobe_event *event) {
    struct tep_event *format = event->listener.tracepoint.event;
    event->site_field = tep_find_field(format, "site");
    for (size_t index = 0; index < UPROBE_MOST_FETCHES; index++)
        event->fields[index] = uprobe_fetch_find(format, index);
    ARRAY_EACH (placed, event->sites)
        for (size_t index = 0; index < placed->site.fetch_count; index++)
            if (uprobe_fetch_needs_memory(&placed->site.fetches[index]))
                perf_listener_want_stacks(&event->listener.bare, STACK_MEMORY);
}

bool uprobe_event_open(struct uprobe_event *event, const struct uprobe_group *group,
                       const char *name, struct perf *perf, bool is_late, struct error *error) {
    if (!define(group, name, event->sites.items, event->sites.count, error) ||
        !hit_listener_load(&event->listener, group->name, name, error))
        return false;
    find_fields(event);
    hit_listener_expect_uprobe(&event->listener);
    int trial = open_on_self(&event->listener.bare, event->sites.items, event->sites.count);
    if (trial < 0)
        return explain_refusal(event, group, error);
    // Closing an event's last listener is slow, so the trial stays open until there are others.
    bool is_open = hit_listener_open(&event->listener, perf, is_late, error);
    close(trial);
    return is_open;
}

void uprobe_event_destroy(struct uprobe_event *event, struct recording *recording) {
    hit_listener_clear(&event->listener, recording);
    ARRAY_EACH (placed, event->sites) {
        free(placed->name);
        free(placed->fields);
    }
    free(event->sites.items);
    free(event->types);
    free(event);
}

#include "query/events.h"

#include "query/kinds.h"
#include "query/stacks/conversions.h"

static bool is_in_category(const struct selection *selection, const struct trace_event *event) {
    return strcmp(trace_text(selection->trace, event->label), selection->category) == 0;
}

// `is_left_out` is by stack, or NULL.
static bool visit_blocks(const struct selection *selection, uint32_t kind, const bool *is_left_out,
                         event_visitor *visit, void *state, struct error *error) {
    const struct trace *trace = selection->trace;
    bool checks_category = selection->category && kind == trace_find_kind(trace, KIND_REGIONS);
    for (size_t index = 0; kind && index < trace->blocks.count; index++) {
        const struct trace_block *block = &trace->blocks.items[index];
        const struct block_header *header = &block->header;
        if (header->table != TABLE_EVENTS || header->kind != kind ||
            header->last_time < selection->from || header->first_time >= selection->to)
            continue;
        struct trace_event *events = trace_block_rows(trace, block, error);
        if (!events)
            return false;
        for (const struct trace_event *event = events; event < events + header->rows; event++)
            if (event_is_selected(selection, event) &&
                (!checks_category || is_in_category(selection, event)) &&
                !(is_left_out && is_left_out[event->stack]))
                visit(event, state);
        free(events);
    }
    return true;
}

bool events_visit(const struct selection *selection, uint32_t kind, event_visitor *visit,
                  void *state, struct error *error) {
    bool is_convert = kind && kind == trace_find_kind(selection->trace, KIND_CONVERT);
    bool *is_nested = is_convert ? conversions_find_nested(selection->trace) : NULL;
    bool is_read = visit_blocks(selection, kind, is_nested, visit, state, error);
    free(is_nested);
    return is_read;
}

bool events_visit_always(const struct selection *selection, uint32_t kind, event_visitor *visit,
                         void *state, struct error *error) {
    struct selection always = selection_at_any_time(selection);
    return events_visit(&always, kind, visit, state, error);
}

uint64_t events_prorate(const struct selection *selection, const struct trace_event *event,
                        uint64_t amount) {
    if (!event->duration)
        return amount;
    uint64_t start = event->time > selection->from ? event->time : selection->from;
    uint64_t end = quantity_add(event->time, event->duration);
    if (end > selection->to)
        end = selection->to;
    if (end > start && end - start == event->duration)
        return amount; // spares nearly every span a slow division
    return end > start ? (uint64_t)((__uint128_t)amount * (end - start) / event->duration) : 0;
}

bool events_choose_field(const struct trace *trace, const char *kind, enum query_weight weight,
                         enum event_field *field, enum quantity_unit *unit, struct error *error) {
    *field = EVENT_WEIGHT;
    *unit = kind_unit(trace, kind);
    if (weight == WEIGHT_COUNT && !quantity_is_count(*unit) &&
        trace->kinds.items[trace_find_kind(trace, kind)].lacks_counts)
        return error_set(error, "%s does not say how many samples its sums of %s are of",
                         trace->name, kind);
    if (weight == WEIGHT_TIME && *unit != QUANTITY_NANOSECONDS) {
        if (trace->kinds.items[trace_find_kind(trace, kind)].shape != SHAPE_SPAN)
            return error_set(error, "the kind %s has no time to weigh; try --weight count", kind);
        *field = EVENT_DURATION;
        *unit = QUANTITY_NANOSECONDS;
    }
    if (weight == WEIGHT_BYTES && *unit != QUANTITY_BYTES) {
        if (!kind_amount_is_bytes(kind))
            return error_set(error, "the kind %s has no bytes to weigh; try --weight count", kind);
        *field = EVENT_AMOUNT;
        *unit = QUANTITY_BYTES;
    }
    return true;
}

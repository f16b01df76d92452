#include "query/annotation/dominant_path.h"

#include <inttypes.h>

// When splitting is worth trying: the path is nearly always taken, is short enough for a compiler
// to inline, leaves most of the function behind, and is where the function's work is.
enum {
    SPLIT_LEAST_CALLS = 1000,
    SPLIT_LEAST_PERCENT = 90,
    SPLIT_LONGEST = 32,
    SPLIT_LEAST_WORK_PERCENT = 33,
};

static const struct annotated_edge *heaviest_edge(const struct annotation *annotation,
                                                  const struct annotated_block *block) {
    const struct annotated_edge *heaviest = NULL;
    for (uint32_t index = 0; index < block->edge_count; index++) {
        const struct annotated_edge *edge = &annotation->edges.items[block->first_edge + index];
        if (!heaviest || edge->count > heaviest->count)
            heaviest = edge;
    }
    return heaviest;
}

// The check of a stack protector or an assertion is no choice between two ways of working.
static bool is_decision(const struct annotation *annotation, const struct annotated_block *block) {
    enum instruction_flow flow = annotation_last_of(annotation, block)->flow;
    for (uint32_t index = 0; flow == FLOW_BRANCH && index < block->edge_count; index++) {
        uint32_t to = annotation->edges.items[block->first_edge + index].to;
        if (to == ANNOTATION_NONE)
            continue;
        const struct annotated_block *next = &annotation->blocks.items[to];
        const struct annotated_instruction *last = annotation_last_of(annotation, next);
        if (!next->count && (last->never_returns || last->flow == FLOW_STOP))
            return false;
    }
    return flow == FLOW_BRANCH || flow == FLOW_INDIRECT_JUMP;
}

static void follow(struct dominant_path *path, const struct annotation *annotation,
                   const struct annotated_block *block, const struct annotated_edge *edge) {
    for (uint32_t index = block->first; index < block->first + block->length; index++) {
        const struct annotated_instruction *row = &annotation->instructions.items[index];
        uint64_t going_on = index + 1 < block->first + block->length ? row[1].count : edge->count;
        uint64_t lost = row->count > going_on ? row->count - going_on : 0;
        path->least = path->least > lost ? path->least - lost : 0;
        path->most = going_on < path->most ? going_on : path->most;
        path->length++;
        path->frame_work += row->is_frame_work;
        path->callees += row->flow == FLOW_CALL;
        path->exit = index;
    }
    if (is_decision(annotation, block))
        path->decision = path->exit;
}

static bool is_at_least_percent(double part, uint64_t whole, unsigned percent) {
    return part * 100 >= (double)whole * percent;
}

static bool is_worth_splitting(const struct annotation *annotation,
                               const struct dominant_path *path) {
    size_t others = 0;
    ARRAY_EACH (row, annotation->instructions)
        others += !row->is_padding;
    others -= path->length;
    return annotation->calls >= SPLIT_LEAST_CALLS && !path->callees &&
           path->length <= SPLIT_LONGEST && others >= path->length &&
           is_at_least_percent((double)path->least, annotation->calls, SPLIT_LEAST_PERCENT) &&
           is_at_least_percent((double)path->least * path->length, annotation->executed,
                               SPLIT_LEAST_WORK_PERCENT);
}

// A path that keeps more than half of the calls takes the heaviest edge from each of its blocks.
struct dominant_path dominant_path_find(const struct annotation *annotation) {
    struct dominant_path path = {
        .least = annotation->calls, .most = annotation->calls, .decision = ANNOTATION_NONE};
    bool *is_visited = allocate_zeroed(annotation->blocks.count, sizeof *is_visited);
    for (uint32_t at = 0; !path.is_found && !is_visited[at];) {
        const struct annotated_block *block = &annotation->blocks.items[at];
        const struct annotated_edge *edge = heaviest_edge(annotation, block);
        is_visited[at] = true;
        if (!edge)
            break;
        follow(&path, annotation, block, edge);
        if (path.least <= annotation->calls / 2 || path.least > path.most)
            break;
        path.is_found = edge->to == ANNOTATION_NONE;
        path.callees += path.is_found && edge->type != EDGE_RETURN;
        at = edge->to;
    }
    free(is_visited);
    if (!path.is_found)
        return (struct dominant_path){0};
    path.is_worth_splitting =
        path.decision != ANNOTATION_NONE && is_worth_splitting(annotation, &path);
    if (path.decision == ANNOTATION_NONE)
        path.decision = path.exit;
    return path;
}

static struct quantity_text number(uint64_t value) {
    return quantity_format(value, QUANTITY_COUNT);
}

static char *place_of(const struct annotated_instruction *row) {
    return row->own_line ? allocate_format("line %" PRIu32, row->own_line)
                         : allocate_format("offset %s", annotation_offset_text(row->offset).text);
}

static char *describe_spread(const struct annotation *annotation) {
    const struct annotated_block *busiest = annotation->blocks.items;
    uint64_t most = 0;
    ARRAY_EACH (block, annotation->blocks) {
        uint64_t executed = 0;
        for (uint32_t index = block->first; index < block->first + block->length; index++)
            executed = quantity_add(executed, annotation->instructions.items[index].count);
        if (executed > most) {
            most = executed;
            busiest = block;
        }
    }
    char *place = place_of(&annotation->instructions.items[busiest->first]);
    char *text = allocate_format(
        "the counts show no loop-free path that most calls take; the busiest block, at %s, "
        "has %s of the instructions run",
        place, quantity_format_share(most, annotation->executed).text);
    free(place);
    return text;
}

char *dominant_path_sentence(const struct annotation *annotation,
                             const struct dominant_path *path) {
    if (!annotation->executed)
        return allocate_copy("it was not seen to run");
    if (!path->is_found)
        return describe_spread(annotation);
    char *place = place_of(&annotation->instructions.items[path->decision]);
    char *text = allocate_format(
        "%s%s of %s %s after %s of %s instruction%s, at %s",
        path->least < path->most ? "at least " : "", number(path->least).text,
        number(annotation->calls).text, annotation->calls == 1 ? "call leaves" : "calls leave",
        number(path->length).text, number(annotation->instructions.count).text,
        annotation->instructions.count == 1 ? "" : "s", place);
    free(place);
    return text;
}

char *dominant_path_advice(const struct annotation *annotation, const struct dominant_path *path) {
    if (!path->is_worth_splitting)
        return NULL;
    char *place = place_of(&annotation->instructions.items[path->decision]);
    char *frame = path->frame_work
                      ? allocate_format(", and the %" PRIu32 " instruction%s that this path spends "
                                        "on the stack frame",
                                        path->frame_work, path->frame_work == 1 ? "" : "s")
                      : allocate_copy("");
    bool is_switch = annotation->instructions.items[path->decision].flow == FLOW_INDIRECT_JUMP;
    char *text = allocate_format(
        "Splitting this path off is worth trying: put %s at %s in a small inline function, and the "
        "rest in one that is not inlined. That saves the call%s.",
        is_switch ? "a test for its case of the switch" : "the test and early exit", place, frame);
    free(frame);
    free(place);
    return text;
}

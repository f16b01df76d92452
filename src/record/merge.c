#include "record/merge.h"

enum {
    // In stamps. A stream that starts later than this leaves the others a long run without it.
    TEAM_SPAN = 1 << 14
};

void merge_begin(struct merge *merge, uint64_t last_stamp) {
    merge->heap.count = 0;
    merge->last_stamp = last_stamp;
}

void merge_add(struct merge *merge, struct stream *stream) {
    if (stream->next_stamp > merge->last_stamp)
        return;
    size_t index = merge->heap.count;
    ARRAY_PUSH(merge->heap, stream);
    struct stream **heap = merge->heap.items;
    for (; index && heap[(index - 1) / 2]->next_stamp > stream->next_stamp; index = (index - 1) / 2)
        heap[index] = heap[(index - 1) / 2];
    heap[index] = stream;
}

// The earlier child, or an index past the end.
static size_t earlier_child(const struct merge *merge, size_t parent) {
    struct stream **heap = merge->heap.items;
    size_t child = 2 * parent + 1;
    return child +
           (child + 1 < merge->heap.count && heap[child + 1]->next_stamp < heap[child]->next_stamp);
}

// Puts a stream in the place of the earliest, and lets it sink to where it belongs.
static void replace_earliest(struct merge *merge, struct stream *stream) {
    struct stream **heap = merge->heap.items;
    size_t index = 0;
    for (size_t child = earlier_child(merge, 0);
         child < merge->heap.count && heap[child]->next_stamp < stream->next_stamp;
         child = earlier_child(merge, index)) {
        heap[index] = heap[child];
        index = child;
    }
    heap[index] = stream;
}

static void remove_earliest(struct merge *merge) {
    replace_earliest(merge, merge->heap.items[--merge->heap.count]);
}

static bool can_join(const struct stream *first, const struct stream *other) {
    return first->team && first->team == other->team &&
           other->next_stamp - first->next_stamp < TEAM_SPAN;
}

static void play_team(struct merge *merge) {
    struct stream **heap = merge->heap.items, *team[STREAM_TEAM];
    size_t count = 0;
    do {
        team[count++] = heap[0];
        remove_earliest(merge);
    } while (count < STREAM_TEAM && merge->heap.count && can_join(team[0], heap[0]));
    team[0]->play_team(team, count, merge->heap.count ? heap[0]->next_stamp : merge->last_stamp);
    for (size_t index = 0; index < count; index++)
        merge_add(merge, team[index]);
}

static void play_earliest(struct merge *merge) {
    struct stream **heap = merge->heap.items, *stream = heap[0];
    size_t child = earlier_child(merge, 0);
    if (child < merge->heap.count && can_join(stream, heap[child])) {
        play_team(merge);
        return;
    }
    stream->play(stream, child < merge->heap.count ? heap[child]->next_stamp : merge->last_stamp);
    if (stream->next_stamp > merge->last_stamp)
        remove_earliest(merge);
    else
        replace_earliest(merge, stream);
}

bool merge_play(struct merge *merge) {
    for (int turn = 0; turn < 4 && merge->heap.count; turn++)
        play_earliest(merge);
    return merge->heap.count;
}

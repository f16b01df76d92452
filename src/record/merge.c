#include "record/merge.h"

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

static void play_earliest(struct merge *merge) {
    struct stream **heap = merge->heap.items, *stream = heap[0];
    size_t child = earlier_child(merge, 0), index = 0;
    stream->play(stream, child < merge->heap.count ? heap[child]->next_stamp : merge->last_stamp);
    if (stream->next_stamp > merge->last_stamp)
        stream = heap[--merge->heap.count];
    for (child = earlier_child(merge, 0);
         child < merge->heap.count && heap[child]->next_stamp < stream->next_stamp;
         child = earlier_child(merge, index)) {
        heap[index] = heap[child];
        index = child;
    }
    heap[index] = stream;
}

bool merge_play(struct merge *merge) {
    for (int turn = 0; turn < 4 && merge->heap.count; turn++)
        play_earliest(merge);
    return merge->heap.count;
}

#include "fixtures/blocks.h"
#include "fixtures/testing.h"
#include "fuzz.h"
#include "query/summaries.h"

#undef NDEBUG // a failed assertion is what the fuzzer looks for
#include <assert.h>
#include <zstd.h>

enum {
    MOST_GROWTH = 64, // of a payload, in one change
    LARGEST_PAYLOAD = 1 << 16,
};

void fuzz_recording(struct fuzz_input *input) {
    struct error error = {""};
    struct trace *trace = trace_open(input->path, fuzz_choose(input, 2), &error);
    assert(trace || *error.message);
    if (!trace)
        return;
    if (fuzz_choose(input, 2))
        summaries_keep(trace);
    fuzz_ask(input, trace);
    trace_close(trace);
}

// One of the whole blocks, at random. Its offset is zero if there is none.
static struct trace_block choose_block(const uint8_t *data, size_t size, uint64_t *seed) {
    struct trace_block chosen = {0}, block = {.offset = sizeof(struct file_header)};
    for (uint64_t count = 1; block.offset + sizeof block.header <= size; count++) {
        memcpy(&block.header, data + block.offset, sizeof block.header);
        size_t end = block.offset + sizeof block.header + block.header.stored_size;
        if (end <= size && block.header.size <= LARGEST_PAYLOAD && !random_below(seed, count))
            chosen = block;
        block.offset = end;
    }
    return chosen;
}

// Columns have their sizes before them, so most changes keep the payload's.
static void mutate_block(struct loose_block *block, uint64_t *seed) {
    size_t size = block->payload.count;
    if (!size || !random_below(seed, 5)) {
        size_t unsealed = offsetof(struct block_header, payload_checksum);
        LLVMFuzzerMutate((uint8_t *)&block->header, unsealed, unsealed);
    } else if (!random_below(seed, 4)) {
        block->payload.count = LLVMFuzzerMutate(block->payload.items, size, size + MOST_GROWTH);
    } else {
        size_t start = random_below(seed, size), length = size - start < 8 ? size - start : 8;
        LLVMFuzzerMutate(block->payload.items + start, length, length);
    }
}

size_t fuzz_mutate_recording(uint8_t *data, size_t size, size_t room, uint64_t seed) {
    struct trace_block old = choose_block(data, size, &seed);
    if (!old.offset || !random_below(&seed, 50))
        return LLVMFuzzerMutate(data, size, room);
    uint8_t *start = data + old.offset, *stored = start + sizeof old.header;
    struct loose_block block = {.header = old.header};
    ARRAY_EXTEND(block.payload, old.header.size + MOST_GROWTH);
    block.payload.count = old.header.size;
    ZSTD_decompress(block.payload.items, old.header.size, stored, old.header.stored_size);
    mutate_block(&block, &seed);

    byte_array rest = {0};
    for (uint64_t copies = random_below(&seed, 10) ? 1 : random_below(&seed, 3); copies; copies--)
        blocks_append(&rest, &block);
    uint8_t *end = stored + old.header.stored_size;
    bytes_append(&rest, end, (size_t)(data + size - end));
    if (old.offset + rest.count <= room) {
        memcpy(start, rest.items, rest.count);
        size = old.offset + rest.count;
    }
    free(rest.items);
    free(block.payload.items);
    return size;
}

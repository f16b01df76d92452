// The way to the recorder: messages to its socket, and the shared memory. No descriptor stays open.
#pragma once

#include "wire/wire.h"

// Creates this process's shared memory, sends it to the recorder, and sets agent_process.header.
bool channel_open(void);

// Maps a slot that nobody has had, and gives its number. NULL if there is none.
struct wire_slot *channel_add_slot(size_t *number);

// Maps the next of the blocks that wire/copies.h describes, or gives NULL. The caller serialises
// these calls, and unmaps the block.
struct wire_copy_block *channel_add_copy_block(void);
bool channel_has_copy_blocks(void);

// `text` is a list of pieces that ends with NULL. Safe between vfork and exec.
bool channel_send(enum wire_message_type type, uint32_t detail, const char *const *text,
                  const int *descriptors, size_t descriptor_count);

// Tells the user something about a source, given as its wire_flag.
#define CHANNEL_NOTE(source, ...) \
    channel_send(MESSAGE_NOTE, source, (const char *const[]){__VA_ARGS__, NULL}, NULL, 0)

// The same, only the first time that the process comes by.
#define CHANNEL_NOTE_ONCE(source, ...)                  \
    do {                                                \
        static atomic_flag was_said = ATOMIC_FLAG_INIT; \
        if (!atomic_flag_test_and_set(&was_said))       \
            CHANNEL_NOTE(source, __VA_ARGS__);          \
    } while (0)

// Waits until the recorder can take a message. If it stays stuck, that counts as a lost one. This
// is for before an exec, since the new program would have nowhere to count its loss.
bool channel_await_recorder(void);

// Whether it has said so, after which whoever has its socket's name is a stranger.
bool channel_recorder_has_left(void);

// The same, or it was killed.
bool channel_recorder_is_gone(void);

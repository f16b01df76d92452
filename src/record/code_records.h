// Plays the records that describe a runtime's code.
#pragma once

#include "record/agent_records.h"
#include "wire/code_records.h"

record_player code_play_sources, code_play_symbol, code_play_bytes, code_play_object,
    code_play_nameable, code_play_answer, code_play_last_call, code_play_frame;

#define CODE_PLAYERS                                                   \
    [RECORD_CODE_SOURCES] = {code_play_sources, 0, NEEDS_PROCESS},     \
    [RECORD_CODE_SYMBOL] = {code_play_symbol, 0, NEEDS_PROCESS},       \
    [RECORD_CODE_BYTES] = {code_play_bytes, 1, NEEDS_THREAD},          \
    [RECORD_CODE_OBJECT] = {code_play_object, 1, NEEDS_THREAD},        \
    [RECORD_CODE_NAMEABLE] = {code_play_nameable, 1, NEEDS_PROCESS},   \
    [RECORD_CODE_ANSWER] = {code_play_answer, 1, NEEDS_PROCESS},       \
    [RECORD_CODE_LAST_CALL] = {code_play_last_call, 0, NEEDS_PROCESS}, \
    [RECORD_CODE_FRAME] = {code_play_frame, 3, NEEDS_PROCESS},

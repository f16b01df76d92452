// Plays the records that describe a runtime's code.
#pragma once

#include "record/agent/agent_records.h"

record_player code_play_sources, code_play_symbol, code_play_bytes, code_play_object,
    code_play_nameable, code_play_answer, code_play_last_call, code_play_frame;

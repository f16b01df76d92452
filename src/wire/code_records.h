// The records that describe a runtime's code. See records.h for their form.
#pragma once

#include "wire/records.h"

#define RECORD_CODE_SOURCES (RECORD_FIRST_CODE + 0)   // the folder of the runtime's own sources
#define RECORD_CODE_SYMBOL (RECORD_FIRST_CODE + 1)    // a symbol of a coming object, NUL, its name
#define RECORD_CODE_BYTES (RECORD_FIRST_CODE + 2)     // offset in the object; its next bytes
#define RECORD_CODE_OBJECT (RECORD_FIRST_CODE + 3)    // size; the address of each section
#define RECORD_CODE_NAMEABLE (RECORD_FIRST_CODE + 4)  // an address in a module to ask about
#define RECORD_CODE_ANSWER (RECORD_FIRST_CODE + 5)    // the function asked about; its name, if any
#define RECORD_CODE_LAST_CALL (RECORD_FIRST_CODE + 6) // no fields: see wire_questions
#define RECORD_CODE_FRAME (RECORD_FIRST_CODE + 7)     // address, line, last; function, NUL, file

enum {
    WIRE_CODE_PIECE = 32 * 1024, // the most bytes in one RECORD_CODE_BYTES
    WIRE_MAX_CODE_OBJECT = 1 << 30,
    WIRE_MAX_CODE_SECTIONS = 8192,
};

// Tells a plain Julia type expression from any other code, so that text from a recording can be
// handed to Julia without trusting whoever made it.
//
// Such an expression names globals, applies parameters to types and spells constants. Its only
// calls are of typeof, Symbol and Core.bitcast. It has no macro, interpolation, comment or line
// break.
#pragma once

#include <stdbool.h>

struct julia_type_scan {
    const char *end;    // of the expression, or NULL if the text does not start with one
    bool names_package; // a module other than Main, Base and Core
};

struct julia_type_scan julia_type_scan(const char *text);

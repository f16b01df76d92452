// The arguments of one hit as text: "42, 0x1f, SELECT 1". A zeroed label is empty.
#pragma once

#include "base/bytes.h"
#include "record/probes/probe_spec.h"
#include "record/probes/uprobe_fetch.h"

struct probe_label {
    byte_array text;
    size_t count;
    bool has_unknown, has_late;
};

void probe_label_begin(struct probe_label *label);

// `name` may be NULL. `type` gives a number's sign, and whether it is a float.
void probe_label_add(struct probe_label *label, const char *name, enum probe_format format,
                     const struct operand *type, struct uprobe_value value);

// Valid until the next probe_label_begin.
const char *probe_label_end(struct probe_label *label);

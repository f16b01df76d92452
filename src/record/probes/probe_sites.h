// Finds the sites of a usdt: or func: probe in a file, and turns their hits into the probe's.
#pragma once

#include "record/probes/probe.h"
#include "record/probes/uprobes.h"

bool probe_sites_choose(struct probe *probe, struct uprobes *uprobes,
                        const struct uprobe_file *file, struct error *error);

// Whether both its sides have been found. If not, the error suggests near names.
bool probe_sites_check(struct probe *probe, const char *searched, struct error *error);

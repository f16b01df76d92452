// Makes Node write a jitdump. The options go straight to V8, ahead of the user's: NODE_OPTIONS does
// not admit those that stop its log files, and arguments would show in process.execArgv.
#pragma once

// Replaces node::Start.
int node_start(int count, char **arguments);
extern void *node_original_start;

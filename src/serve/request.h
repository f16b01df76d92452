// Turns the parameters of a URL into a request.
#pragma once

#include "serve/endpoint.h"

// One with every default.
struct request request_make(void);

// Fails on an unknown name or an unfit value. The request points to `text` afterwards.
bool request_set(struct request *request, const char *name, const char *text, struct error *error);

// Fails if parameters contradict each other.
bool request_check(const struct request *request, struct error *error);

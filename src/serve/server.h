// Serves the page and its endpoints on loopback, from a thread of its own.
#pragma once

#include "serve/session.h"

struct server;

// A port of zero takes a free one. The session is the server's to use until it is stopped.
struct server *server_start(struct session *session, uint16_t port, struct error *error);

// Waits for the answer that is being made, if any.
void server_stop(struct server *server);

// "http://127.0.0.1:PORT/TOKEN/".
const char *server_url(const struct server *server);

// A URL to give to a browser, which the caller frees. Other users can read a command line, so this
// one lacks the token. It leads to the page once, and only for a connection of wick's own user.
char *server_ticket_url(const struct server *server);

/* SPDX-License-Identifier: MIT */
/* A forked child that the tracer talks to over a socket of their own. */
#pragma once

#include "base/base.h"

struct companion {
	pid_t pid; /* 0 in the child itself, and when there is none */
	int socket;
};

/* Returns in both processes. The child has every signal blocked. */
int companion__fork(struct companion *companion);

/* A whole message; a peer that is gone raises no SIGPIPE. Both return true if it went through. */
bool companion__send(const struct companion *companion, const void *message, size_t size);
bool companion__receive(const struct companion *companion, void *message, size_t size);

/* Ends the child and waits for it, if there is one. */
void companion__kill(struct companion *companion);

/* SPDX-License-Identifier: MIT */
/* The signals that end a capture. They are read from a descriptor, and passed to its command. */
#pragma once

#include <signal.h>

#include "base/base.h"

struct launch;

struct signals {
	int fd;
	sigset_t old_mask;
	bool requested; /* by SIGUSR2 */
};

int signals__open(struct signals *signals, bool takes_requests);
void signals__close(struct signals *signals);

/* Waits up to that long, or for ever if negative. True if one came that ends the capture. */
bool signals__wait(struct signals *signals, int timeout_ms, struct launch *launch);

/* For any thread: has such a signal come, and not been read? */
bool signals__end_is_pending(void);

/* SPDX-License-Identifier: MIT */
/* Pushes the profile of each interval to the servers that the user has named. */
#pragma once

#include "agent/protocol.h"

enum {
	PUSH_PYROSCOPE,
	PUSH_OTLP,
	NR_PROTOCOLS,
};

struct push_opts {
	struct {
		const char *url, *headers_file; /* NULL for none */
	} to[NR_PROTOCOLS];
	const char *ca_file;
	u64 interval_ns;
};

struct push_target {
	const struct protocol *protocol;
	struct http_endpoint endpoint;
	struct uploader *uploader; /* NULL if it is not used */
};

struct pushes {
	struct push_target targets[NR_PROTOCOLS];
	struct window window; /* add the samples here */
	u64 interval_ns;
};

int pushes__open(struct pushes *pushes, const struct push_opts *opts,
		 struct window_context *context);

/* When the interval is over. UINT64_MAX if nothing is pushed. */
u64 pushes__due_ns(const struct pushes *pushes);

/* Queues the interval's profile, unless it is empty, and begins the next. */
int pushes__cut(struct pushes *pushes, u64 now);

/* Gives what is queued a few seconds. */
void pushes__close(struct pushes *pushes);

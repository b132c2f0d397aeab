/* SPDX-License-Identifier: MIT */
/* A way to push profiles to a server. */
#pragma once

#include "agent/window.h"
#include "base/reader.h"
#include "http/uploader.h"

struct protocol {
	const char *name;
	const char *path; /* after that of the user's URL */
	/* Adds its own headers, and the credentials that the environment has. */
	int (*prepare)(struct http_endpoint *endpoint);
	void (*encode)(const struct window *window, struct strbuf *body);
	upload_judge *judge;
};

/* Sets the error to the status, and what the body has of text. */
void protocol__explain(const struct http_answer *answer, struct reader text);

/* SPDX-License-Identifier: MIT */
/* Posts to one URL, and waits for the answer. TLS is verified, and no redirection is followed. */
#pragma once

#include "base/strbuf.h"
#include "http/headers.h"

/* All but the URL is optional. */
struct http_endpoint {
	const char *url;
	header_list headers;
	const char *headers_file; /* is read for each request, so that a token can be replaced */
	const char *user, *password;
	const char *ca_file; /* in place of the system's certificates */
};

struct http_answer {
	u32 status;
	u64 retry_after_ns; /* 0 if it does not say */
	struct strbuf body; /* its beginning */
};

struct http_client;

/* Checks the files too. The endpoint must outlive it. */
int http_client__open(const struct http_endpoint *endpoint, struct http_client **client);

/* Fails if no answer came in time. The caller frees the answer's body either way. */
int http_client__post(struct http_client *client, const struct strbuf *body,
		      struct http_answer *answer);

/* From any thread: a request that is under way after that time fails within a second. */
void http_client__set_deadline(struct http_client *client, u64 ns);

void http_client__free(struct http_client *client);

/* SPDX-License-Identifier: MIT */
/* An HTTP server for GET requests, which runs in its owner's loop and never blocks that. */
#pragma once

#include "base/strbuf.h"
#include "http/address.h"

enum http_status {
	HTTP_OK = 200,
	HTTP_BAD_REQUEST = 400,
	HTTP_NOT_FOUND = 404,
	HTTP_BAD_METHOD = 405,
	HTTP_TOO_MANY_REQUESTS = 429,
};

struct http_server;
struct http_request;

/* Each request must be answered once: from here, or later. */
typedef void http_handler(void *context, struct http_request *request, const char *path);

/* Sets the port of `address`, if that was 0. */
int http_server__open(struct listen_address *address, http_handler *handler, void *context,
		      struct http_server **server);

/* It is to be run when this is readable, and at the latest after that time. */
int http_server__fd(const struct http_server *server);
int http_server__timeout_ms(const struct http_server *server, int longest);
void http_server__run(struct http_server *server);

/* After the last answer. */
void http_server__free(struct http_server *server);

/* NULL if the query has none. */
const char *http_request__argument(const struct http_request *request, const char *name);

bool http_request__is_abandoned(const struct http_request *request);

/* Each ends the request. The body is taken. */
void http_request__answer(struct http_request *request, const char *type, struct strbuf *body);
void http_request__refuse(struct http_request *request, enum http_status status, const char *why);

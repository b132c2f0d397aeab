/* SPDX-License-Identifier: MIT */
/* Requests for the profile of the next so many seconds, as Go's net/http/pprof serves them. */
#pragma once

#include "agent/window.h"
#include "http/server.h"

struct pull {
	struct http_request *request;
	struct window window;
	u64 due_ns;
};

typedef VEC(struct pull) pull_list;

/* Takes the part of the sample that lies within its time. */
void pull__add(struct pull *pull, struct service *service, const struct event *sample);

/* Refuses the request, or adds it. */
void pulls__begin(pull_list *pulls, struct http_request *request, struct window window);

/* When the first is over; UINT64_MAX if there is none. */
u64 pulls__due_ns(const pull_list *pulls);

/* Answers those that are over, or `all` with what they have so far. */
void pulls__answer(pull_list *pulls, u64 now, bool all);

/* SPDX-License-Identifier: MIT */
/* What `watch` prints: each slow call as it ends, and at last how long all of them took. */
#pragma once

#include "model/timed_call.h"
#include "view/output.h"

struct watch_view;

struct watch_view *watch_view__new(struct catalog *catalog, struct output *out);
void watch_view__free(struct watch_view *view);

DEFINE_CLEANUP(struct watch_view *, watch_view__free)

int watch_view__add(struct watch_view *view, const struct timed_call *call);

/* A row and a histogram for each function. Returns an error, or how many calls there were. */
s64 watch_view__finish(struct watch_view *view);

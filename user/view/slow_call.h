/* SPDX-License-Identifier: MIT */
/* One slow call of a watched function, with where its time went. */
#pragma once

#include "model/event.h"
#include "view/output.h"

/* Prints and flushes. */
int slow_call__print(struct output *out, struct catalog *catalog, const struct event *event);

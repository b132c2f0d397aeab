/* SPDX-License-Identifier: MIT */
/* The stage behind --pid, which passes the events of some processes of a recording. */
#pragma once

#include "model/sink.h"

/* `pids` must outlive it. */
struct sink *process_filter__new(const u32 *pids, size_t count, struct sink *next);

/* Tells on stderr of each pid that had no event, with some that had. */
void process_filter__report_unmatched(const struct sink *sink);

/* SPDX-License-Identifier: MIT */
/* The stacks of the threads that died with one that crashed. */
#pragma once

#include "model/sink.h"
#include "view/output.h"

/*
 * Gathers each process's samples, and writes them when it has exited, after what `report` wrote of
 * the crash. It passes all events to `report`, and owns it.
 */
struct sink *crash_threads__new(const struct catalog *catalog, struct output *out,
				struct sink *report);

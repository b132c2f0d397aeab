/* SPDX-License-Identifier: MIT */
/*
 * Writes a stream of events as a recording. A thread of its own compresses and writes, so that a
 * slow disk does not hold up the source.
 */
#pragma once

#include "model/sink.h"

/*
 * Takes events as the source gives them, unpaired. While it is flushed, nothing stays in memory for
 * a second; the file is complete once EVENT_END was pushed without an error. `fd` stays the
 * caller's. `unthreaded` does without that thread, for a source that can wait.
 */
struct sink *recorder__new(const struct catalog *catalog, int fd, bool unthreaded);

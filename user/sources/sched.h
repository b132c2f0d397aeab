/* SPDX-License-Identifier: MIT */
/* Threads leaving the CPU and coming back. */
#pragma once

#include "capture/stream.h"

int sched__decode(struct stream *stream, const struct record *record, size_t size);

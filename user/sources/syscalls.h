/* SPDX-License-Identifier: MIT */
/* System calls: their names, what the BPF programs need to know of each, and their events. */
#pragma once

#include "capture/stream.h"

/* Fills in NR_SYSCALLS entries. */
void syscalls__describe(struct syscall_traits *traits);

int syscalls__decode(struct stream *stream, const struct record *record, size_t size);

/* SPDX-License-Identifier: MIT */
/* System calls: their names, and what the BPF programs need to know of each. */
#pragma once

#include "base/base.h"
#include "syscalls.h"

/* Fills in NR_SYSCALLS entries. */
void syscall_table__describe(struct syscall_traits *traits);

/* NULL if it has none. */
const char *syscall_table__name(u32 number);

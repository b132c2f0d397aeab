/* SPDX-License-Identifier: MIT */
/* What the BPF programs need to know of each system call. */
#pragma once

#include "base/base.h"
#include "syscalls.h"

/* Fills in NR_SYSCALLS entries. */
void syscall_table__describe(struct syscall_traits *traits);

/* SPDX-License-Identifier: MIT */
/* Hardware watchpoints. New threads and forked children inherit them, and an exec drops them. */
#pragma once

#include "kernel/uprobes.h"

/* Runs the program at each write to the 32 bits at `address`, in any thread of the process. */
int watchpoint__set(struct bpf_program *program, u32 pid, u64 address, bool follow,
		    link_list *links);

/* Whether this machine has them. */
int watchpoint__try(void);

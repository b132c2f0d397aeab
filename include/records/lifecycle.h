/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Forks, execs and exits. */
#pragma once

#include "record.h"

/* detail: 1 if the child shares its parent's memory, as a thread does or a child of vfork(). */
struct fork_record {
	struct record head;
	struct who child;
};

struct exec_record {
	struct record head;
	__u32 old_image;
};

/* detail: 1 for the last thread. */
struct exit_record {
	struct record head;
	__u32 wait_status;
};

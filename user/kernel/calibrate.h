/* SPDX-License-Identifier: MIT */
/* Measures what a probe costs on this machine, by probing the tracer itself. */
#pragma once

#include "kernel/link_closer.h"

struct probe_price {
	double hit_ns;
	double step_ns; /* on top of that, where the kernel needs a second trap */
	double watchpoint_ns;
};

/* Takes a few milliseconds. */
int calibrate(struct bpf_program *program, struct link_closer *link_closer,
	      struct probe_price *price);

/* The trap alone, without a program. */
double calibrate__watchpoint(void);

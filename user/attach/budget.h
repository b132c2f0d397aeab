/* SPDX-License-Identifier: MIT */
/*
 * Estimates what the probes cost each process, and keeps that within --max-overhead.
 *
 * A process earns credit as time passes, and pays for each trap. In debt, its call probes are
 * lifted until it has saved enough for a window of tracing that is worth having.
 */
#pragma once

#include "kernel/calibrate.h"

struct tracee;

struct budget {
	struct probe_price price;
	bool calibrated, warned;
	_Atomic double worst; /* percent */
	_Atomic u64 worst_ns; /* when that was found */
};

struct account {
	double credit_ns;
	u64 settled_ns;
	u64 resume_ns; /* 0 unless its probes are lifted */

	/* For the estimate. */
	u64 period_start_ns;
	double period_cost_ns;
};

void budget__charge(struct tracee *tracee, u32 hits, u32 stepped);
void budget__resume(struct tracee *tracee);

/* May be called from any thread. */
double budget__overhead(const struct budget *budget);

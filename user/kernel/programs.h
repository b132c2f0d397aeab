/* SPDX-License-Identifier: MIT */
/* The BPF object of one capture: opened, told what is needed, loaded, and attached to the kernel.
 */
#pragma once

#include <bpf/bpf.h>

#include "config.h"
#include "counter.h"
#include "kernel/watchpoints.h"
#include "offsets.h"
#include "state.h"
#include "stub_area.h"
#include "value_plan.h"

/* After the types that it refers to. */
#include <tracer.skel.h>

/* How many records come: brisk ones are drained often, and heavy ones get larger rings too. */
enum traffic {
	TRAFFIC_LIGHT,
	TRAFFIC_BRISK,
	TRAFFIC_HEAVY,
};

struct timers;

struct programs {
	struct tracer_bpf *bpf;
	struct parallel_load *load;
	struct timers *timers;
	struct watchpoints watchpoints;

	/* What is needed, besides the programs that were picked. */
	struct config config;
	bool multi_links;
	bool uprobes; /* in every interpreter, and not only in the loader */
	bool switches,
		switch_stacks; /* the program at context switches; one that can walk a stack */
	u32 tick_hz;
	u64 lateness_ns; /* by which some records are written after their time */
	enum traffic traffic;
};

/* Needs no privileges. No program is loaded unless it is picked. */
int programs__open(struct programs *programs);
#define programs__pick(programs, name) bpf_program__set_autoload((programs)->bpf->progs.name, true)

/* NULL for a program that was not picked. */
#define programs__get(programs, name) \
	(bpf_program__autoload((programs)->bpf->progs.name) ? (programs)->bpf->progs.name : NULL)

static inline void programs__expect(struct programs *programs, enum traffic traffic)
{
	programs->traffic = MAX(programs->traffic, traffic);
}

/* Has a few ticks fall into so short a time, unless a rate is set already. */
void programs__tick_within(struct programs *programs, u64 ns, double ticks);

/* A `ring_size` of 0 goes by the traffic. */
int programs__load(struct programs *programs, u64 ring_size);

/* Tracepoints and timers. Uprobes are the follower's business. */
int programs__attach(struct programs *programs);

void programs__free(struct programs *programs);

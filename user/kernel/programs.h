/* SPDX-License-Identifier: MIT */
/* The BPF object of one capture: configured from its options, loaded, and attached to the kernel.
 */
#pragma once

#include <bpf/bpf.h>

#include "capture/capture.h"
#include "config.h"
#include "counter.h"
#include "decode/natives.h"
#include "kernel/loader.h"
#include "kernel/uprobes.h"
#include "state.h"

/* After the types that it refers to. */
#include <tracer.skel.h>

struct programs {
	const struct capture_opts *opts;
	struct tracer_bpf *bpf;
	struct loader *loader;
	struct config config;
	bool multi_links;
	bool uprobes; /* in the interpreter, and not only in the loader */
	u32 tick_hz;
	link_list timers;
	struct natives natives;
};

int programs__load(struct programs *programs, const struct capture_opts *opts);

/* Tracepoints and timers. Uprobes are the follower's business. */
int programs__attach(struct programs *programs, const struct capture_opts *opts);

void programs__free(struct programs *programs);

/* NULL for a program that this capture has not loaded. */
static inline struct bpf_program *if_loaded(struct bpf_program *program)
{
	return bpf_program__autoload(program) ? program : NULL;
}

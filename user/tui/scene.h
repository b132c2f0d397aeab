/* SPDX-License-Identifier: MIT */
/* What top knows at one moment: the last few seconds of every process. A scene never changes. */
#pragma once

#include "base/strbuf.h"
#include "model/placement.h"
#include "model/profile.h"

/* The strings are never NULL, but for those of the placement. */
struct scene_process {
	u32 pid;
	const char *command, *cgroup, *version;
	struct placement placement;
	const char *home;   /* that in short, or else the cgroup */
	const char *reason; /* why it is not traced; "" if it is */
	bool exited;
	u64 seen_ns;  /* the time that its figures are of */
	u64 gap_ns;   /* the time besides, in which its calls went unseen */
	u64 taken_ns; /* the part of `seen_ns` that net times leave out; 0 for measured ones */
};

struct scene {
	struct profile *profile;
	u64 span_ns;
	u64 end_ns, unix_end_ns;
	u32 sample_hz;
	bool has_idle; /* time off the CPU is known */
	double overhead;
	u64 lost, notes;		     /* since top began */
	VEC(struct scene_process) processes; /* by pid */
	struct hashmap thread_names;	     /* by tid */
	struct intern strings;
};

void scene__free(struct scene *scene);
DEFINE_CLEANUP(struct scene *, scene__free)

const struct scene_process *scene__process(const struct scene *scene, u32 pid);

/* As profile__prefer_net(). Shares are then of the time that the tracer left to a process. */
void scene__prefer_net(struct scene *scene);

struct scene_totals {
	u32 traced, untraced; /* running processes */
	u64 busy_share;	      /* of one CPU, over all of them */
	u64 gap_share;	      /* of the process that was seen least */
};

struct scene_totals scene__totals(const struct scene *scene);

/* Appends "5 processes, sampled at 99 Hz". */
void scene__describe(const struct scene *scene, struct strbuf *out);

/* Appends "CPU 153%, overhead 0.1%, lost 0"; true if something in it calls for attention. */
bool scene__describe_load(const struct scene *scene, struct strbuf *out);

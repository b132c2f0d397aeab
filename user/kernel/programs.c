// SPDX-License-Identifier: MIT
#include "kernel/programs.h"

#include <stdarg.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "kernel/features.h"
#include "kernel/parallel_load.h"
#include "kernel/rings.h"
#include "kernel/syscall_table.h"
#include "kernel/timers.h"

#define MIB (1 << 20)

#define MIN_TICK_HZ 99
#define MAX_TICK_HZ 999

/* A call takes 80 bytes, so this is a fifth of a second of the busiest program. */
#define RING_FOR_CALLS	  (16 * MIB)
#define RING_FOR_EVENTS	  (4 * MIB)
#define QUIET_RING	  (8 * MIB)
#define NOTIFICATION_RING (1 * MIB)

static printf_like(2, 0) int print_if_debugging(enum libbpf_print_level level, const char *format,
						va_list args)
{
	return level != LIBBPF_DEBUG && getenv("PYBPFTRACE_DEBUG") ? vfprintf(stderr, format, args)
								   : 0;
}

int programs__open(struct programs *programs)
{
	struct bpf_program *program;
	int err;

	libbpf_set_print(print_if_debugging);
	syscall_table__describe(programs->config.syscall);
	err = parallel_load__open(&programs->load, &programs->bpf);
	if (!err)
		bpf_object__for_each_program(program, programs->bpf->obj)
			bpf_program__set_autoload(program, false);
	return err;
}

void programs__tick_within(struct programs *programs, u64 ns, double ticks)
{
	if (!programs->tick_hz)
		programs->tick_hz =
			MIN(MAX((u64)(ticks * NS_PER_SEC) / ns, MIN_TICK_HZ), MAX_TICK_HZ);
}

static void settle_programs(struct programs *programs)
{
	struct bpf_program *program;

	if (programs->tick_hz)
		programs__pick(programs, on_tick);
	if (programs->switch_stacks)
		programs__pick(programs, on_switch_with_stacks);
	else if (programs->switches)
		programs__pick(programs, on_switch);

	/* A program is loaded for one kind of link or the other. */
	bpf_object__for_each_program(program, programs->bpf->obj)
		if (programs->multi_links &&
		    text__starts_with(bpf_program__section_name(program), "uprobe"))
			bpf_program__set_expected_attach_type(program, ATTACH_UPROBE_MULTI);
}

/* libbpf rounds the size of a ring up to what the kernel takes. */
static void size_maps(struct programs *programs, u64 ring_size)
{
	struct tracer_bpf *bpf = programs->bpf;

	ring_size = ring_size
			    ?: programs->traffic == TRAFFIC_HEAVY ? RING_FOR_CALLS
								  : RING_FOR_EVENTS;
	for (int i = 0; i < MIN(libbpf_num_possible_cpus(), NR_BUSY_RINGS); i++)
		bpf_map__set_max_entries(rings__busy_map(bpf->obj, i), MIN(ring_size, 1U << 30));
	bpf_map__set_max_entries(bpf->maps.quiet_ring, QUIET_RING);
	bpf_map__set_max_entries(bpf->maps.notifications, NOTIFICATION_RING);
}

int programs__load(struct programs *programs, u64 ring_size)
{
	int err;

	memcpy((void *)&programs->bpf->rodata->config, &programs->config, sizeof(programs->config));
	settle_programs(programs);
	size_maps(programs, ring_size);
	err = parallel_load__run(programs->load);
	if (err == -EINVAL && features__kernel_reads())
		return -EPERM;
	if (err)
		error__remedy(err == -EMFILE   ? "raise the limit on open files (ulimit -n)"
			      : err == -ENOMEM ? "try a smaller --buffer-size"
					       : "PYBPFTRACE_DEBUG=1 shows what the kernel says");
	return err;
}

int programs__attach(struct programs *programs)
{
	struct tracer_bpf *bpf = programs->bpf;
	struct timers_opts timers = { bpf->progs.on_tick, programs->tick_hz, &bpf->bss->tick_ns,
				      bpf->bss->counters };

	programs->watchpoints.program = bpf->progs.on_watchpoint;
	if (tracer_bpf__attach(bpf))
		return fail_errno("cannot attach to the kernel's tracepoints");
	if (!programs->tick_hz)
		return 0;
	return timers__start(&timers, &programs->timers);
}

void programs__free(struct programs *programs)
{
	timers__free(take(programs->timers));
	watchpoints__free(&programs->watchpoints);
	parallel_load__free(take(programs->load));
	programs->bpf = NULL;
}

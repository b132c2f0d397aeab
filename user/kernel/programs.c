// SPDX-License-Identifier: MIT
#include "kernel/programs.h"

#include <linux/magic.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/error.h"
#include "kernel/features.h"
#include "kernel/rings.h"
#include "kernel/timers.h"
#include "sources/patterns.h"
#include "sources/syscalls.h"

#define MIB (1 << 20)

#define TICKS_A_CALL  2
#define TICKS_A_STALL 5
#define MIN_TICK_HZ   99
#define MAX_TICK_HZ   999

#define PROBED_EVENTS (EXTRA_GC | EXTRA_IMPORT | EXTRA_EXCEPTION)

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

static int choose_links(struct programs *programs, const struct capture_opts *opts)
{
	int err = opts->link == LINK_PERF ? -ENOTSUP : features__multi_links();

	programs->multi_links = !err;
	return err && opts->link != LINK_MULTI ? features__perf_uprobes() : err;
}

static void configure_filter(struct programs *programs, const struct filter *filter)
{
	struct config *config = &programs->config;
	bool by_name = filter->only.len || filter->drop.len || filter->hide.len;

	config->min_duration_ns = filter->min_duration_ns;
	if (!config->emits_calls && !config->watch)
		return;
	config->has_patterns = by_name && patterns__compile(&programs->bpf->bss->patterns, filter);
	config->has_only = config->has_patterns && filter->only.len;

	if (config->watch)
		return;

	/* Levels can be counted only by one who knows which frames -F and -H leave. */
	if (config->has_patterns || !by_name)
		config->max_depth = MIN(filter->max_depth, MAX_DEPTH);
	config->filtered = config->has_patterns || config->max_depth || config->min_duration_ns;
}

/* The id of a cgroup is the inode number of its directory. */
static int find_cgroup(const char *path, __u64 *id)
{
	struct statfs filesystem;
	struct stat directory;

	if (stat(path, &directory) || statfs(path, &filesystem))
		return fail_errno("cannot find the cgroup %s", path);
	if (filesystem.f_type != CGROUP2_SUPER_MAGIC || !S_ISDIR(directory.st_mode)) {
		error__set("%s is not a cgroup of version 2", path);
		error__remedy("give a directory under the mount that `findmnt -t cgroup2` shows");
		return -EINVAL;
	}
	*id = directory.st_ino;
	return 0;
}

/* A few ticks should fall into the shortest stall or slow call. */
static u32 choose_tick_rate(const struct capture_opts *opts)
{
	u64 shortest_ns = opts->watch ? opts->watch->slow_ns : capture_opts__stall_ns(opts);

	if (opts->call_mode == CALLS_SAMPLED)
		return opts->sample_hz;
	return MIN(MAX((opts->watch ? TICKS_A_CALL : TICKS_A_STALL) * NS_PER_SEC / shortest_ns,
		       MIN_TICK_HZ),
		   MAX_TICK_HZ) |
	       1;
}

static int configure(struct programs *programs, const struct capture_opts *opts)
{
	const struct target *target = &opts->target;
	struct config *config = &programs->config;
	struct stat namespace;
	int err;

	if (stat("/proc/self/ns/pid", &namespace))
		return fail_errno("cannot find the tracer's PID namespace");
	*config = (struct config){
		.pid_namespace = namespace.st_ino,
		.tracer_pid = getpid(),
		.scope = target->all	  ? SCOPE_ALL
			 : target->cgroup ? SCOPE_CGROUP
					  : SCOPE_TREE,
		.follow = !target->no_follow,
		.exact = opts->call_mode == CALLS_EXACT || opts->watch,
		.emits_calls = opts->call_mode == CALLS_EXACT && !opts->aggregate,
		.watch = opts->watch,
		.arguments = opts->watch && opts->watch->arguments,
		.samples = opts->call_mode == CALLS_SAMPLED,
		.stalls = opts->extra_events & EXTRA_STALL,
		.aggregate = opts->call_mode == CALLS_EXACT && opts->aggregate,
		.per_thread = opts->per_thread,
		.idle = opts->idle,
		.syscalls = opts->extra_events & EXTRA_SYSCALL,
		.gil = opts->extra_events & EXTRA_GIL,
		.foreign = opts->builtins || opts->natives.len,
		.native_stacks = opts->native_stacks,
		.stacks = opts->call_mode != CALLS_EXACT || !opts->aggregate,
	};
	config->sched = !opts->no_sched && !config->aggregate;
	syscalls__describe(config->syscall);
	if (opts->filter)
		configure_filter(programs, opts->filter);
	programs->tick_hz = choose_tick_rate(opts);
	err = target->cgroup ? find_cgroup(target->cgroup, &config->cgroup) : 0;
	if (err)
		return err;

	/* Sampling what already runs does without any uprobe, and other modes will if they must. */
	programs->uprobes = opts->call_mode == CALLS_EXACT || opts->extra_events & PROBED_EVENTS;
	if (!programs->uprobes && opts->call_mode == CALLS_SAMPLED && !target->command)
		return 0;
	err = choose_links(programs, opts);
	config->holds = !err;
	return programs->uprobes || config->watch ? err : 0;
}

static void choose_programs(struct programs *programs, const struct capture_opts *opts)
{
	const struct config *config = &programs->config;
	bool switch_stacks = config->idle || config->stalls || config->watch ||
			     (config->sched && (config->native_stacks || !config->exact));
	struct tracer_bpf *bpf = programs->bpf;
	const struct {
		struct bpf_program *program;
		bool wanted;
	} optional[] = {
		{ bpf->progs.on_call_site, config->exact },
		{ bpf->progs.on_foreign_site, config->foreign },
		{ bpf->progs.on_event_site, opts->extra_events & PROBED_EVENTS },
		{ bpf->progs.on_syscall, config->syscalls },
		{ bpf->progs.on_syscall_return, config->syscalls },
		{ bpf->progs.on_gil_futex, config->gil },
		{ bpf->progs.on_gil_futex_return, config->gil },
		{ bpf->progs.on_libc_fork, (programs->uprobes || config->watch) && config->follow },
		{ bpf->progs.on_loader, config->holds },
		{ bpf->progs.on_switch, !switch_stacks && (config->sched || config->aggregate) },
		{ bpf->progs.on_switch_with_stacks, switch_stacks },
		{ bpf->progs.on_waking, config->sched },
		{ bpf->progs.on_tick, config->samples || config->stalls || config->watch },
		{ bpf->progs.on_poll, config->stalls },
		{ bpf->progs.on_poll_return, config->stalls },
		{ bpf->progs.on_watchpoint, config->watch },
		{ bpf->progs.on_user_fault, opts->ledger },
		{ bpf->progs.on_kernel_fault, opts->ledger },
		{ bpf->progs.on_page_alloc, opts->ledger },
		{ bpf->progs.on_unmapping, opts->ledger },
		{ bpf->progs.on_mapping, opts->ledger },
	};
	struct bpf_program *program;

	for (size_t i = 0; i < ARRAY_SIZE(optional); i++)
		bpf_program__set_autoload(optional[i].program, optional[i].wanted);

	/* A program is loaded for one kind of link or the other. */
	bpf_object__for_each_program(program, bpf->obj)
		if (programs->multi_links && bpf_program__type(program) == BPF_PROG_TYPE_KPROBE)
			bpf_program__set_expected_attach_type(program, ATTACH_UPROBE_MULTI);
}

/* libbpf rounds the size of a ring up to what the kernel takes. */
static void size_maps(struct programs *programs, const struct capture_opts *opts)
{
	const struct config *config = &programs->config;
	struct tracer_bpf *bpf = programs->bpf;
	u64 size = config->emits_calls || config->native_stacks || opts->ledger ? RING_FOR_CALLS
										: RING_FOR_EVENTS;

	for (int i = 0; i < MIN(libbpf_num_possible_cpus(), NR_BUSY_RINGS); i++)
		bpf_map__set_max_entries(rings__busy_map(bpf->obj, i),
					 MIN(opts->buffer_size ?: size, 1U << 30));
	bpf_map__set_max_entries(bpf->maps.quiet_ring, QUIET_RING);
	bpf_map__set_max_entries(bpf->maps.notifications, NOTIFICATION_RING);

	if (!config->aggregate)
		bpf_map__set_max_entries(bpf->maps.nodes, 1);
	if (!config->exact) {
		bpf_map__set_max_entries(bpf->maps.spilled, 1);
		bpf_map__set_max_entries(bpf->maps.suspended, 1);
	}
}

int programs__load(struct programs *programs, const struct capture_opts *opts)
{
	int err;

	programs->opts = opts;
	pthread_mutex_init(&programs->natives.lock, NULL);
	libbpf_set_print(print_if_debugging);
	err = features__bpf() ?: features__btf() ?: features__sleepable_uprobes();
	if (err)
		return err;
	err = loader__open(&programs->loader, &programs->bpf) ?: configure(programs, opts);
	if (err)
		return err;
	memcpy((void *)&programs->bpf->rodata->config, &programs->config, sizeof(programs->config));
	choose_programs(programs, opts);
	size_maps(programs, opts);

	err = loader__load(programs->loader);
	if (err)
		error__remedy(err == -EMFILE   ? "raise the limit on open files (ulimit -n)"
			      : err == -ENOMEM ? "try a smaller --buffer-size"
					       : "PYBPFTRACE_DEBUG=1 shows what the kernel says");
	return err;
}

int programs__attach(struct programs *programs, const struct capture_opts *opts)
{
	struct tracer_bpf *bpf = programs->bpf;

	if (tracer_bpf__attach(bpf))
		return fail_errno("cannot attach to the kernel's tracepoints");
	if (!if_loaded(bpf->progs.on_tick))
		return 0;
	return timers__start(bpf->progs.on_tick, programs->tick_hz, &programs->timers);
}

void programs__free(struct programs *programs)
{
	vec__for_each(&programs->timers, timer)
		link__close(timer);
	vec__free(&programs->timers);
	natives__free(&programs->natives);
	loader__free(take(programs->loader));
	programs->bpf = NULL;
}

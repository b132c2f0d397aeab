// SPDX-License-Identifier: MIT
#include "kernel/timers.h"

#include <bpf/libbpf.h>
#include <linux/perf_event.h>
#include <semaphore.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/threading.h"
#include "base/vec.h"
#include "counter.h"
#include "kernel/cpus.h"

#define ROUND_NS CPUS_PERIOD_NS

/* A round ends this long after its last tick is due, so as not to cancel it. */
#define GRACE_NS (100 * NS_PER_US)

/* A period is off the mean by enough to move the ticks through this many periods in a round. */
#define DRIFT	   3.0
#define MIN_SPREAD 0.06
#define MAX_SPREAD 0.5

/* The kernel's timers go no faster. */
#define MAX_KERNEL_HZ 100000

struct timer {
	struct bpf_link *link;
	int fd; /* the link's */
};

struct timers {
	struct timers_opts opts;
	VEC(struct timer) open;
	u64 cpus;	      /* cpus__stays(), when they were opened */
	u64 period_ns, ticks; /* of this round */
	u64 began_ns;

	pthread_t thread;
	bool running;
	sem_t stop;
};

int timer__open(int cpu, u64 period_ns)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = period_ns,
		.disabled = true,
		.exclude_idle = true,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0) {
		fd = fail_errno("cannot open a perf timer on CPU %d", cpu);
		error__remedy("run with sudo; with kernel.perf_event_paranoid above 2, "
			      "CAP_PERFMON may not be enough");
	}
	return fd;
}

static int open_timers(struct timers *timers)
{
	timers->cpus = cpus__stays();
	for (int cpu = 0; cpu < libbpf_num_possible_cpus(); cpu++) {
		cleanup(close) int fd = timer__open(cpu, timers->period_ns);
		struct bpf_link *link;

		if (fd == -ENODEV)
			continue;
		if (fd < 0)
			return fd;
		link = bpf_program__attach_perf_event(timers->opts.program, fd);
		if (!link)
			return fail_errno("cannot attach to the perf timer on CPU %d", cpu);
		vec__push(&timers->open, (struct timer){ link, take_fd(&fd) });
	}
	return 0;
}

static void close_timers(struct timers *timers)
{
	vec__for_each(&timers->open, timer)
		bpf_link__destroy(timer->link);
	vec__free(&timers->open);
}

/*
 * The kernel drops the ticks above its limit, which it lowers by itself when interrupts take long.
 * It counts them by the jiffy, into which one more or less may fall; hence the half.
 */
static u32 allowed_hz(void)
{
	cleanup(fclose) FILE *file = fopen("/proc/sys/kernel/perf_event_max_sample_rate", "re");
	u64 limit = MAX_KERNEL_HZ;
	char text[32];

	if (file && fgets(text, sizeof(text), file))
		limit = MIN(strtoull(text, NULL, 10), limit);
	return MAX(limit / 2, 1);
}

/* Never near the mean itself, which is a round number, as the periods of programs are. */
static u64 random_period(u32 hz)
{
	double mean_ns = (double)NS_PER_SEC / hz;
	double spread = MIN(MAX(DRIFT * mean_ns / ROUND_NS, MIN_SPREAD), MAX_SPREAD);
	double off = spread * (1 + 2.0 * arc4random() / UINT32_MAX) / 3;

	return (u64)(mean_ns * (arc4random_uniform(2) ? 1 + off : 1 - off));
}

/* A new period discards what has passed of the old one. The ticks of the new round make that up. */
static void plan_round(struct timers *timers)
{
	u64 now = clock__now();
	u64 discarded_ns = timers->period_ns ? (now - timers->began_ns) % timers->period_ns : 0;
	u32 hz = MIN(timers->opts.hz, allowed_hz());

	if (hz < timers->opts.hz)
		timers->opts.counters[COUNT_RATE_LIMITED] = 1;
	timers->began_ns = now;
	timers->period_ns = random_period(hz);
	timers->ticks = MAX(ROUND_NS / timers->period_ns, 1);
	*timers->opts.weight_ns = timers->period_ns + discarded_ns / timers->ticks;
}

/* Timers that cannot be opened are tried again in the next round. */
static void follow_cpus(struct timers *timers)
{
	if (cpus__stays() == timers->cpus)
		return;
	timers->opts.counters[COUNT_CPUS_CHANGED]++;
	close_timers(timers);
	if (open_timers(timers))
		timers->cpus = 0;
}

/* Returns whether another round is wanted. */
static bool wait_out_round(struct timers *timers)
{
	u64 end = clock__read(CLOCK_MONOTONIC) + timers->ticks * timers->period_ns + GRACE_NS;
	struct timespec deadline = { (time_t)(end / NS_PER_SEC), (long)(end % NS_PER_SEC) };

	return TEMP_FAILURE_RETRY(sem_clockwait(&timers->stop, CLOCK_MONOTONIC, &deadline));
}

static void *run_rounds(void *opaque)
{
	struct timers *timers = opaque;

	while (wait_out_round(timers)) {
		follow_cpus(timers);
		plan_round(timers);
		vec__for_each(&timers->open, timer)
			ioctl(timer->fd, PERF_EVENT_IOC_PERIOD, &timers->period_ns);
	}
	return NULL;
}

int timers__start(const struct timers_opts *opts, struct timers **result)
{
	struct timers *timers = xnew(struct timers);
	int err;

	timers->opts = *opts;
	sem_init(&timers->stop, 0, 0);
	plan_round(timers);
	err = open_timers(timers) ?: thread__start(&timers->thread, "timers", run_rounds, timers);
	timers->running = !err;
	if (err)
		timers__free(timers);
	else
		*result = timers;
	return err;
}

void timers__free(struct timers *timers)
{
	if (!timers)
		return;
	sem_post(&timers->stop);
	if (timers->running)
		pthread_join(timers->thread, NULL);
	close_timers(timers);
	sem_destroy(&timers->stop);
	free(timers);
}

// SPDX-License-Identifier: MIT
#include "kernel/preempter.h"

#include <sched.h>
#include <sys/timerfd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/threading.h"

#define PATIENCE_NS NS_PER_MS
#define TURN_NS	    (25 * NS_PER_US)

/* Its priority is above the kernel's own threads, so on a slow machine it rests for longer. */
#define REST 3

struct preempter {
	const volatile u32 *spinning;
	size_t nr_cpus;
	int timer;
	pthread_t thread;
	_Atomic bool on, ending;
};

static void visit(size_t cpu)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	sched_setaffinity(0, sizeof(only), &only);
}

static void make_rounds(struct preempter *preempter)
{
	u64 spent = clock__read(CLOCK_THREAD_CPUTIME_ID);

	while (preempter->on && !preempter->ending) {
		u64 before = spent;

		for (size_t cpu = 0; cpu < preempter->nr_cpus; cpu++)
			if (preempter->spinning[cpu])
				visit(cpu);
		spent = clock__read(CLOCK_THREAD_CPUTIME_ID);
		usleep(MAX(TURN_NS, REST * (spent - before)) / NS_PER_US);
	}
}

static void *work(void *arg)
{
	struct preempter *preempter = arg;
	u64 ticks;

	while (read(preempter->timer, &ticks, sizeof(ticks)) > 0 && !preempter->ending)
		make_rounds(preempter);
	return NULL;
}

struct preempter *preempter__new(const volatile u32 *spinning, size_t nr_cpus)
{
	struct preempter *preempter = xnew(struct preempter);

	preempter->spinning = spinning;
	preempter->nr_cpus = nr_cpus;
	preempter->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (preempter->timer >= 0 &&
	    !thread__start(&preempter->thread, "preempter", work, preempter))
		return preempter;
	close_guard(&preempter->timer);
	free(preempter);
	return NULL;
}

void preempter__switch(struct preempter *preempter, bool on)
{
	struct itimerspec times = { .it_value.tv_nsec = on ? PATIENCE_NS : 0 };

	if (!preempter)
		return;
	preempter->on = on;
	timerfd_settime(preempter->timer, 0, &times, NULL);
}

void preempter__free(struct preempter *preempter)
{
	if (!preempter)
		return;
	preempter->ending = true;
	preempter__switch(preempter, true);
	pthread_join(preempter->thread, NULL);
	close(preempter->timer);
	free(preempter);
}

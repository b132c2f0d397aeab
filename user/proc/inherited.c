// SPDX-License-Identifier: MIT
#include "proc/inherited.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

#include "proc/proc.h"

static struct {
	sigset_t blocked, ignored;
	struct rlimit limits[RLIM_NLIMITS];
	int policy, niceness;
	struct sched_param priority;
	VEC(int) descriptors;
} inherited;

void inherited__remember(void)
{
	scoped(vec__release) pid_list all = {};
	struct sigaction action;

	sigprocmask(SIG_SETMASK, NULL, &inherited.blocked);
	sigemptyset(&inherited.ignored);
	for (int number = 1; number < NSIG; number++)
		if (!sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN)
			sigaddset(&inherited.ignored, number);
	for (int resource = 0; resource < RLIM_NLIMITS; resource++)
		getrlimit(resource, &inherited.limits[resource]);
	inherited.policy = sched_getscheduler(0);
	sched_getparam(0, &inherited.priority);
	inherited.niceness = getpriority(PRIO_PROCESS, 0);
	inherited.descriptors.len = 0;
	proc__list("/proc/self/fd", &all);
	vec__for_each(&all, fd)
		if (!fcntl(*fd, F_GETFD))
			vec__push(&inherited.descriptors, *fd);
}

void inherited__restore(void)
{
	for (int number = 1; number < NSIG; number++)
		signal(number, sigismember(&inherited.ignored, number) ? SIG_IGN : SIG_DFL);
	sched_setscheduler(0, inherited.policy, &inherited.priority);
	setpriority(PRIO_PROCESS, 0, inherited.niceness);
	for (int resource = 0; resource < RLIM_NLIMITS; resource++)
		setrlimit(resource, &inherited.limits[resource]);
	if (inherited.descriptors.len)
		close_range(0, ~0U, CLOSE_RANGE_CLOEXEC);
	vec__for_each(&inherited.descriptors, fd)
		fcntl(*fd, F_SETFD, 0);
}

void inherited__restore_signal_mask(void)
{
	sigprocmask(SIG_SETMASK, &inherited.blocked, NULL);
}

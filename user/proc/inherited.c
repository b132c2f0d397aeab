// SPDX-License-Identifier: MIT
#include "proc/inherited.h"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

#include "base/vec.h"

static struct {
	sigset_t blocked, ignored;
	struct rlimit limits[RLIM_NLIMITS];
	int policy, niceness;
	struct sched_param priority;
	VEC(int) descriptors;
} inherited;

static void remember_descriptors(void)
{
	DIR *directory = opendir("/proc/self/fd");

	inherited.descriptors.len = 0;
	if (!directory)
		return;
	for (struct dirent *entry; (entry = readdir(directory));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (entry->d_name[0] != '.' && !fcntl(fd, F_GETFD))
			vec__push(&inherited.descriptors, fd);
	}
	closedir(directory);
}

void inherited__remember(void)
{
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
	remember_descriptors();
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

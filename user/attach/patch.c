// SPDX-License-Identifier: MIT
#include "attach/patch.h"

#include "attach/stubs.h"
#include "base/clock.h"
#include "base/error.h"
#include "kernel/cycles.h"
#include "proc/proc.h"
#include "python/live/threads.h"

/* A thread that runs this long without a call is taken not to be about to make one. */
#define PARKING_NS	(50 * NS_PER_MS)
#define PARKING_POLL_US 100

static bool any_thread(u32 pid, bool (*is)(const struct proc_status *status))
{
	scoped(vec__release) pid_list tids = {};

	proc__threads(pid, &tids);
	vec__for_each(&tids, tid) {
		struct proc_status status = {};

		if (!proc__status(*tid, &status) && is(&status))
			return true;
	}
	return false;
}

static bool is_confined(const struct proc_status *status)
{
	return status->seccomp;
}

static bool is_running(const struct proc_status *status)
{
	return status->state == 'R';
}

static int check_seccomp(const struct tracee *tracee)
{
	if (any_thread(tracee->python.pid, is_confined))
		return fail(
			-EPERM,
			"it runs under seccomp, which may punish the mmap() that the stubs need");
	return 0;
}

/* From 3.12 each may have a GIL of its own. */
static int check_interpreters(const struct tracee *tracee)
{
	scoped(remote__close) struct remote remote = remote__open(&tracee->python);
	u64 newest = remote__global(&remote, remote.plan->globals.interp_head);

	if (remote.layout->interp_gil != ABSENT &&
	    remote__word(&remote, newest, remote.layout->interp_next))
		return fail(-ENOTSUP,
			    "it has several interpreters, which need not wait for one another");
	return 0;
}

static int check_capture(const struct tracee *tracee)
{
	const char *obstacle = tracee->python.interpreter->plan->patch.obstacle;

	if (obstacle)
		return fail(-ENOTSUP, "%s", obstacle);
	if (tracee->all->programs->config.foreign)
		return fail(-ENOTSUP, "--builtins and --native need a probe at each call");
	return tracee->all->programs->config.batches ? cycles__check() : 0;
}

int patch__prepare(struct tracee *tracee)
{
	int err = check_capture(tracee) ?: check_seccomp(tracee) ?: stubs__open(tracee) ?: stubs__inspect(tracee);

	if (err) {
		close_guard(&tracee->patching.memory);
		tracee->patching.area = 0;
	}
	tracee->state.patch = err ? PATCH_NONE : PATCH_WANTED;
	return err;
}

int patch__inherit(struct tracee *child, const struct tracee *parent)
{
	int err = parent->patching.memory < 0 ? 0 : stubs__open(child);

	child->patching.area = parent->patching.area;
	child->patching.installed = parent->patching.installed;
	if (err)
		child->state.patch = PATCH_NONE;
	else
		stubs__switch(child, false);
	return err;
}

static int install(struct tracee *tracee)
{
	int err =
		check_interpreters(tracee)
			?: stubs__install(tracee, tracee->patching.area ? STUBS_MAIN : STUBS_BOOT);

	tracee->state.patch = tracee->patching.area ? PATCH_IN : PATCH_BOOTING;
	return err;
}

/* A filter may have come since the last look, but none can between this and the system call. */
static int let_map(struct tracee *tracee, u64 frame)
{
	int err = stubs__install(tracee, STUBS_NONE);

	tracee->state.patch = PATCH_WANTED;
	if (!err && !frame)
		return fail(-ENOTSUP,
			    "this build's handlers have their frame elsewhere than it seemed");
	return err ?: check_seccomp(tracee) ?: stubs__allow_mapping(tracee);
}

int patch__advance(struct tracee *tracee, const struct notification *notification)
{
	bool is_held =
		holds__keep(tracee->all, &(struct start){ notification->ts, notification->ticket });
	u64 address = notification->address;
	u8 stage = tracee->state.patch;

	switch (notification->kind) {
	case NOTIFICATION_PATCH_ASKS:
		return is_held && stage == PATCH_BOOTING ? let_map(tracee, address) : 0;
	case NOTIFICATION_PATCH_MAPPED:
		if (address % ARCH_PAGE_SIZE)
			return fail((int)address, "it could not map memory for the stubs: %s",
				    strerror(-(int)address));
		tracee->patching.area = address;
		__attribute__((fallthrough));
	case NOTIFICATION_PATCH_NOW:
		return is_held && stage == PATCH_WANTED ? install(tracee) : 0;
	case NOTIFICATION_PATCH_MARK:
		stubs__mark(tracee, address);
		return 0;
	case NOTIFICATION_PATCH_FOCUS:
		stubs__focus(tracee, address);
		return 0;
	case NOTIFICATION_PATCH_FORGET:
		stubs__switch(tracee, tracee->patching.salt);
		return 0;
	default:
		return fail(-ENOTSUP, "it is giving up the cycle counter, which the stubs read");
	}
}

/* With a new salt, the next call reports at once. A process that sleeps reads no table. */
static void park(struct tracee *tracee)
{
	typeof(tracee->all->programs->bpf->bss) bss = tracee->all->programs->bpf->bss;
	u64 deadline = clock__now() + PARKING_NS;
	u32 pid = tracee->python.pid;

	if (!tracee->other_links.len)
		vec__for_each(&tracee->binaries, binary)
			binary__attach(*binary, PROBES_EVENTS, tracee->owner, &tracee->other_links);
	bss->tracer_away = false;
	__atomic_store_n(&bss->parking_pid, pid, __ATOMIC_SEQ_CST);
	if (tracee->patching.installed == STUBS_MAIN)
		stubs__switch(tracee, true);
	while (bss->parked_pid != pid && clock__now() < deadline && any_thread(pid, is_running))
		usleep(PARKING_POLL_US);
}

void patch__remove(struct tracee *tracee)
{
	if (tracee->patching.memory < 0)
		return;
	if (tracee->patching.installed)
		park(tracee);
	stubs__install(tracee, STUBS_NONE);
	stubs__switch(tracee, false);
	__atomic_store_n(&tracee->all->programs->bpf->bss->parking_pid, 0, __ATOMIC_SEQ_CST);
}

// SPDX-License-Identifier: MIT
#include "kernel/watchpoints.h"

#include <bpf/libbpf.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "arch/insn.h"
#include "base/alloc.h"
#include "base/threading.h"
#include "proc/proc.h"

#define MAX_ROUNDS 8

/* One watchpoint in one thread. */
struct perf_watch {
	size_t index;
	int fd;
	struct bpf_link *link; /* which owns that */
};

struct watchpoint_set {
	u32 family;
	bool off;
	VEC(struct perf_watch) events;
	VEC(int) anchors;
};

static struct perf_event_attr attr_of(const struct watchpoint *point, bool follow, bool off)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_BREAKPOINT,
		.bp_type = point->reads ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W,
		.bp_addr = point->address,
		.bp_len = point->size,
		.sig_data = point->cookie,
		.sample_period = 1,
		.disabled = off,
		.exclude_kernel = !point->by_kernel,
		.inherit = true,
		.inherit_thread = !follow,
		.remove_on_exec = true,
	};
}

static int open_in(u32 tid, struct perf_event_attr attr)
{
	int fd;

	if (!ARCH_WATCHPOINTS)
		return fail(-ENOTSUP, "hardware watchpoints are not used on %s", ARCH_ISA.name);
	fd = (int)syscall(SYS_perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? fail_errno("cannot set a hardware watchpoint") : fd;
}

/*
 * At a switch between a task and a child that inherited all of its events, the kernel swaps their
 * events. The child's exec would then remove the parent's. One that is not inherited prevents that.
 */
static int anchor_in(u32 tid, struct watchpoint_set *set)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.disabled = true,
					.exclude_kernel = true };
	int fd = open_in(tid, attr);

	if (fd < 0)
		return fd == -ESRCH ? 0 : fd;
	vec__push(&set->anchors, fd);
	return 0;
}

/* The first goes on last: a call whose start was seen must not end unseen. */
static int set_in(const struct watchpoints *all, u32 tid, const struct watchpoint *points,
		  size_t count, struct watchpoint_set *set)
{
	for (size_t i = count; i--;) {
		cleanup(close) int fd = open_in(tid, attr_of(&points[i], all->follow, true));
		struct bpf_link *link;

		if (fd < 0)
			return fd == -ESRCH ? 0 : fd;
		link = bpf_program__attach_perf_event(all->program, fd);
		if (!link)
			return fail_errno("cannot attach to a hardware watchpoint");
		vec__push(&set->events, (struct perf_watch){ i, take_fd(&fd), link });
	}
	return 0;
}

/*
 * A thread may be started meanwhile by one that has no watchpoints yet. If it has inherited them,
 * it has no room for more, or gets them twice, which does no harm.
 */
static int set_in_all(const struct watchpoints *all, u32 pid, const struct watchpoint *points,
		      size_t count, struct watchpoint_set *set)
{
	scoped(hashmap__drop) struct hashmap done = {};
	size_t before = SIZE_MAX;
	int err = 0;

	for (int round = 0; !err && done.len != before && round < MAX_ROUNDS; round++) {
		scoped(vec__release) pid_list tids = {};

		before = done.len;
		err = proc__threads(pid, &tids);
		vec__for_each(&tids, tid) {
			if (!err && !hashmap__slot(&done, *tid)->value++)
				err = anchor_in(*tid, set) ?: set_in(all, *tid, points, count, set);
			if (round && err == -ENOSPC)
				err = 0;
		}
	}
	return err;
}

static bool is_lifted(const struct watchpoints *all, u32 family)
{
	hashmap__for_each(&all->lifted, member)
		if (hashmap__value(&all->families, member->key) == family)
			return true;
	return false;
}

static void switch_sets(struct watchpoints *all)
{
	vec__for_each(&all->sets, each) {
		struct watchpoint_set *set = *each;

		if (set->off == is_lifted(all, set->family))
			continue;
		set->off = !set->off;
		vec__for_each(&set->events, event)
			ioctl(event->fd, set->off ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_ENABLE,
			      0);
	}
}

/* Closes those from index `count` on. */
static void trim(struct watchpoint_set *set, size_t count)
{
	size_t kept = 0;

	vec__for_each(&set->events, event)
		if (event->index < count)
			set->events.items[kept++] = *event;
		else
			bpf_link__destroy(event->link);
	set->events.len = kept;
}

int watchpoints__set(struct watchpoints *all, u32 pid, u32 family, const struct watchpoint *points,
		     size_t count, struct watchpoint_set **set)
{
	int err;

	*set = xnew(struct watchpoint_set);
	(*set)->family = family;
	err = set_in_all(all, pid, points, count, *set);
	pthread_mutex_lock(&all->lock);
	vec__push(&all->sets, *set);
	switch_sets(all);
	pthread_mutex_unlock(&all->lock);
	if (err)
		watchpoints__remove(all, take(*set));
	return err;
}

int watchpoints__move(struct watchpoints *all, struct watchpoint_set *set,
		      const struct watchpoint *points, size_t count)
{
	int err = 0;

	guard(&all->lock);
	vec__for_each(&set->events, event) {
		struct perf_event_attr attr;

		if (err || event->index >= count)
			continue;
		attr = attr_of(&points[event->index], all->follow, set->off);
		if (ioctl(event->fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attr))
			err = fail_errno("cannot move a hardware watchpoint");
	}
	trim(set, count);
	return err;
}

void watchpoints__remove(struct watchpoints *all, struct watchpoint_set *set)
{
	pthread_mutex_lock(&all->lock);
	vec__for_each(&all->sets, each)
		if (*each == set)
			*each = all->sets.items[--all->sets.len];
	pthread_mutex_unlock(&all->lock);
	trim(set, 0);
	vec__free_with(&set->anchors, close_guard);
	vec__free(&set->events);
	free(set);
}

void watchpoints__join(struct watchpoints *all, u32 member, u32 family)
{
	guard(&all->lock);
	hashmap__slot(&all->families, member)->value = family;
	switch_sets(all);
}

void watchpoints__leave(struct watchpoints *all, u32 member)
{
	guard(&all->lock);
	hashmap__remove(&all->families, member);
	hashmap__remove(&all->lifted, member);
	switch_sets(all);
}

void watchpoints__lift(struct watchpoints *all, u32 member, bool lifted)
{
	guard(&all->lock);
	if (lifted)
		hashmap__slot(&all->lifted, member);
	else
		hashmap__remove(&all->lifted, member);
	switch_sets(all);
}

void watchpoints__free(struct watchpoints *all)
{
	vec__free(&all->sets);
	hashmap__drop(&all->families);
	hashmap__drop(&all->lifted);
}

int watchpoint__open_own(const volatile u32 *word)
{
	struct watchpoint point = { (uintptr_t)word, .size = sizeof(*word) };
	cleanup(close) int fd = open_in(0, attr_of(&point, false, true));

	if (fd >= 0)
		ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	return take_fd(&fd);
}

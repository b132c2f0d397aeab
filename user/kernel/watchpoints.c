// SPDX-License-Identifier: MIT
#include "kernel/watchpoints.h"

#include <bpf/libbpf.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "base/error.h"
#include "base/hashmap.h"
#include "proc/proc.h"

#define MAX_ROUNDS 8

static int open_in(u32 tid, u64 address, bool follow)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_BREAKPOINT,
		.bp_type = HW_BREAKPOINT_W,
		.bp_addr = address,
		.bp_len = HW_BREAKPOINT_LEN_4,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_ADDR,
		.disabled = true,
		.exclude_kernel = true,
		.inherit = true,
		.inherit_thread = !follow,
		.remove_on_exec = true,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? fail_errno("cannot set a hardware watchpoint") : fd;
}

static int set_in(struct bpf_program *program, u32 tid, u64 address, bool follow, link_list *links)
{
	cleanup(close) int event = open_in(tid, address, follow);
	struct bpf_link *link;

	if (event < 0)
		return event == -ESRCH ? 0 : event;
	link = bpf_program__attach_perf_event(program, event);
	if (!link)
		return fail_errno("cannot attach to a hardware watchpoint");
	take_fd(&event);
	vec__push(links, (struct link){ .fd = -1, .link = link });
	return 0;
}

/* A thread may be started meanwhile by one that has no watchpoint yet. Having two does no harm. */
int watchpoint__set(struct bpf_program *program, u32 pid, u64 address, bool follow,
		    link_list *links)
{
	scoped(hashmap__drop) struct hashmap done = {};
	size_t before = SIZE_MAX;
	int err = 0;

	for (int round = 0; !err && done.len != before && round < MAX_ROUNDS; round++) {
		scoped(vec__release) pid_list tids = {};

		before = done.len;
		err = proc__threads(pid, &tids);
		vec__for_each(&tids, tid)
			if (!err && !hashmap__slot(&done, *tid)->value++)
				err = set_in(program, *tid, address, follow, links);
	}
	return err;
}

int watchpoint__try(void)
{
	static u32 word;
	cleanup(close) int event = open_in(0, (uintptr_t)&word, false);

	return MIN(event, 0);
}

// SPDX-License-Identifier: MIT
#include "kernel/uprobes.h"

#include <bpf/libbpf.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/error.h"

void link__close(struct link *link)
{
	if (link->link)
		bpf_link__destroy(link->link);
	else
		close(link->fd);
}

int multi_link__create(int program, const struct multi_link *link)
{
	struct {
		u32 program, target, attach_type, flags;
		struct multi_link link;
	} attr = { program, 0, ATTACH_UPROBE_MULTI, 0, *link };
	int fd = (int)syscall(SYS_bpf, BPF_LINK_CREATE, &attr,
			      offsetof(typeof(attr), link.pid) + sizeof(link->pid));

	return fd < 0 ? -errno : fd;
}

static u64 cookie_of(const struct probe *probe, u32 pid)
{
	union cookie cookie = probe->cookie;

	cookie.lane = pid ? LANE_OWN : LANE_BRIDGE;
	return cookie.word;
}

static int attach_multi(const struct probe_set *set, const char *path, u32 pid, link_list *links)
{
	size_t count = set->probes.len;
	cleanup(free) u64 *offsets = xcalloc(3 * count, sizeof(u64));
	u64 *semaphores = offsets + count, *cookies = semaphores + count;
	struct multi_link link = { path, offsets, semaphores, cookies, count, .pid = pid };
	int fd;

	for (size_t i = 0; i < count; i++) {
		offsets[i] = set->probes.items[i].offset;
		semaphores[i] = set->probes.items[i].semaphore;
		cookies[i] = cookie_of(&set->probes.items[i], pid);
	}
	fd = multi_link__create(bpf_program__fd(set->program), &link);
	if (fd < 0)
		return fd;
	vec__push(links, (struct link){ .fd = fd });
	return 0;
}

static int attach_perf(const struct probe_set *set, const char *path, u32 pid, link_list *links)
{
	vec__for_each(&set->probes, probe) {
		LIBBPF_OPTS(bpf_uprobe_opts, opts, .ref_ctr_offset = probe->semaphore,
			    .bpf_cookie = cookie_of(probe, pid));
		struct bpf_link *link = bpf_program__attach_uprobe_opts(
			set->program, pid ? (pid_t)pid : -1, path, probe->offset, &opts);

		if (!link)
			return -errno;
		vec__push(links, (struct link){ .fd = -1, .link = link });
	}
	return 0;
}

int probe_set__attach(const struct probe_set *set, int file, u32 pid, link_list *links)
{
	cleanup(free) char *path = xasprintf("/proc/self/fd/%d", file);
	bool multi = bpf_program__expected_attach_type(set->program) == ATTACH_UPROBE_MULTI;
	int err = multi ? attach_multi(set, path, pid, links) : attach_perf(set, path, pid, links);

	if (!err)
		return 0;
	errno = -err;
	err = fail_errno("cannot attach uprobes");
	if (err == -EMFILE)
		error__remedy("raise the limit on open files (ulimit -n)");
	return err;
}

// SPDX-License-Identifier: MIT
#include "kernel/uprobes.h"

#include <bpf/libbpf.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/error.h"

#define UPROBE_TYPE_PATH "/sys/bus/event_source/devices/uprobe/type"
#define SEMAPHORE_SHIFT	 32 /* in perf_event_attr.config */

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

static u64 cookie_of(const struct probe *probe, struct probe_owner owner)
{
	union cookie cookie = probe->cookie;

	cookie.generation = owner.generation;
	return cookie.word;
}

static int attach_multi(const struct probe_set *set, const char *path, struct probe_owner owner,
			link_list *links)
{
	size_t count = set->probes.len;
	cleanup(free) u64 *offsets = xcalloc(3 * count, sizeof(u64));
	u64 *semaphores = offsets + count, *cookies = semaphores + count;
	struct multi_link link = { path, offsets, semaphores, cookies, count, .pid = owner.pid };
	int fd;

	for (size_t i = 0; i < count; i++) {
		offsets[i] = set->probes.items[i].offset;
		semaphores[i] = set->probes.items[i].semaphore;
		cookies[i] = cookie_of(&set->probes.items[i], owner);
	}
	fd = multi_link__create(bpf_program__fd(set->program), &link);
	if (fd < 0)
		return fd;
	vec__push(links, (struct link){ .fd = fd });
	return 0;
}

static int attach_perf(const struct probe_set *set, const char *path, struct probe_owner owner,
		       link_list *links)
{
	vec__for_each(&set->probes, probe) {
		LIBBPF_OPTS(bpf_uprobe_opts, opts, .ref_ctr_offset = probe->semaphore,
			    .bpf_cookie = cookie_of(probe, owner));
		struct bpf_link *link = bpf_program__attach_uprobe_opts(
			set->program, (pid_t)owner.thread ?: -1, path, probe->offset, &opts);

		if (!link)
			return -errno;
		vec__push(links, (struct link){ .fd = -1, .link = link });
	}
	return 0;
}

/*
 * A multi link runs its program in every thread, but asks the main one where breakpoints belong.
 * Once that has exited, perf events with no program keep them in.
 */
static int keep_breakpoints(const struct probe_set *set, const char *path, u32 thread,
			    link_list *links)
{
	cleanup(fclose) FILE *file = fopen(UPROBE_TYPE_PATH, "re");
	struct perf_event_attr attr = { .size = sizeof(attr), .uprobe_path = (uintptr_t)path };
	char type[16];

	if (!file || !fgets(type, sizeof(type), file))
		return -ENOTSUP;
	attr.type = strtoul(type, NULL, 10);
	vec__for_each(&set->probes, probe) {
		int fd;

		attr.probe_offset = probe->offset;
		attr.config = probe->semaphore << SEMAPHORE_SHIFT;
		fd = (int)syscall(SYS_perf_event_open, &attr, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
		if (fd < 0)
			return -errno;
		vec__push(links, (struct link){ .fd = fd });
	}
	return 0;
}

int probe_set__attach(const struct probe_set *set, int file, struct probe_owner owner,
		      link_list *links)
{
	cleanup(free) char *path = xasprintf("/proc/self/fd/%d", file);
	bool multi = bpf_program__expected_attach_type(set->program) == ATTACH_UPROBE_MULTI;
	int err = multi ? attach_multi(set, path, owner, links)
			: attach_perf(set, path, owner, links);

	if (!err && multi && owner.thread != owner.pid)
		err = keep_breakpoints(set, path, owner.thread, links);
	if (!err)
		return 0;
	errno = -err;
	err = fail_errno("cannot attach uprobes");
	if (err == -EMFILE)
		error__remedy("raise the limit on open files (ulimit -n)");
	return err;
}

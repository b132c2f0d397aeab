// SPDX-License-Identifier: MIT
#include "proc/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/hashmap.h"
#include "base/text.h"

#define PF_EXITING    0x4
#define PF_FORKNOEXEC 0x40
#define PF_KTHREAD    0x00200000

#define READ_CHUNK 16384

DEFINE_CLEANUP(DIR *, closedir)

static int read_file(const char *path, struct strbuf *content)
{
	cleanup(close) int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return -1;
	for (;;) {
		ssize_t size = read(fd, strbuf__reserve(content, READ_CHUNK), READ_CHUNK);

		if (size <= 0)
			return (int)size;
		strbuf__truncate(content, content->len + size);
	}
}

static int fail_reading(u32 pid, const char *path)
{
	int err;

	if (errno == ENOENT || errno == ESRCH)
		return fail(-ESRCH, "no process has pid %u", pid);
	err = fail_errno("cannot read %s", path);
	if (err == -EACCES || err == -EPERM)
		error__remedy("run with sudo, or with CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH");
	return err;
}

int proc__open(u32 pid, const char *name)
{
	cleanup(free) char *path = xasprintf("/proc/%u/%s", pid, name);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? fail_errno("cannot open %s", path) : fd;
}

int proc__read(u32 pid, const char *name, struct strbuf *content)
{
	cleanup(free) char *path = xasprintf("/proc/%u/%s", pid, name);

	return read_file(path, content) ? fail_reading(pid, path) : 0;
}

int proc__read_thread(u32 pid, u32 tid, const char *name, struct strbuf *content)
{
	cleanup(free) char *path = xasprintf("task/%u/%s", tid, name);

	return proc__read(pid, tid ? path : name, content);
}

/* Field `number` of a stat file, counted as in proc(5), from 3. The name may hold any byte. */
static const char *stat_field(const struct strbuf *stat, int number)
{
	const char *at = strrchr(strbuf__str(stat), ')');

	for (int i = 2; at && i < number; i++)
		at = strchr(at + 1, ' ');
	return at ? at + 1 : "";
}

int proc__stat(u32 pid, u32 tid, struct proc_status *status)
{
	scoped(strbuf__free) struct strbuf stat = {};
	int err = proc__read_thread(pid, tid, "stat", &stat);
	u64 flags = strtoul(stat_field(&stat, 9), NULL, 10);

	*status = (struct proc_status){
		.state = *stat_field(&stat, 3),
		.parent_pid = strtoul(stat_field(&stat, 4), NULL, 10),
		.threads = strtoul(stat_field(&stat, 20), NULL, 10),
		.cpu = (int)strtol(stat_field(&stat, 39), NULL, 10),
		.kernel_thread = flags & PF_KTHREAD,
		.exiting = flags & PF_EXITING || err == -ESRCH,
		.forked = flags & PF_FORKNOEXEC,
	};
	return err;
}

/* What follows `key` in a text of lines, or NULL. */
static const char *after(const struct strbuf *text, const char *key)
{
	const char *at = strstr(strbuf__str(text), key);

	return at ? at + strlen(key) : NULL;
}

int proc__status(u32 pid, struct proc_status *status)
{
	scoped(strbuf__free) struct strbuf text = {};
	int err = proc__stat(pid, 0, status) ?: proc__read(pid, "status", &text);

	if (err)
		return err;
	status->pid = strtoul(after(&text, "\nTgid:") ?: "", NULL, 10);
	status->seccomp = strtoul(after(&text, "\nSeccomp:") ?: "", NULL, 10);
	return status->pid ? 0 : fail(-ESRCH, "no process has pid %u", pid);
}

int proc__list(const char *directory, pid_list *numbers)
{
	cleanup(closedir) DIR *listing = opendir(directory);

	if (!listing)
		return -1;
	for (struct dirent *entry; (entry = readdir(listing));)
		if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9')
			vec__push(numbers, strtoul(entry->d_name, NULL, 10));
	return 0;
}

int proc__threads(u32 pid, pid_list *tids)
{
	cleanup(free) char *path = xasprintf("/proc/%u/task", pid);

	return proc__list(path, tids) ? fail_reading(pid, path) : 0;
}

u32 proc__live_thread(u32 pid)
{
	scoped(vec__release) pid_list tids = {};
	struct proc_status status;

	proc__stat(pid, 0, &status);
	if (!status.exiting || proc__threads(pid, &tids))
		return pid;
	vec__for_each(&tids, tid) {
		proc__stat(*tid, 0, &status);
		if (!status.exiting)
			return *tid;
	}
	return pid;
}

int proc__argv(u32 pid, struct strbuf *words)
{
	size_t start = words->len;
	int err = proc__read(proc__live_thread(pid), "cmdline", words);

	if (err || words->len == start)
		return err;
	/* A rewritten title is padded with NULs, or has none. */
	while (words->len > start && !words->data[words->len - 1])
		words->len--;
	strbuf__putc(words, '\0');
	return 0;
}

int proc__executable(u32 pid, struct strbuf *path)
{
	cleanup(free) char *link = xasprintf("/proc/%u/exe", proc__live_thread(pid));
	ssize_t size = readlink(link, strbuf__reserve(path, PATH_MAX), PATH_MAX);

	if (size < 0)
		return fail_reading(pid, link);
	strbuf__truncate(path, path->len + size);
	return 0;
}

int proc__cgroup(u32 pid, struct strbuf *path)
{
	scoped(strbuf__free) struct strbuf text = {};
	const char *group;
	int err;

	strbuf__putc(&text, '\n');
	err = proc__read(proc__live_thread(pid), "cgroup", &text);
	if (err)
		return err;
	group = after(&text, "\n0::");
	if (!group)
		return fail(-ENOENT, "process %u is in no cgroup v2 hierarchy", pid);
	strbuf__put(path, group, strcspn(group, "\n"));
	return 0;
}

int proc__all(pid_list *pids)
{
	return proc__list("/proc", pids) ? fail_errno("cannot list /proc") : 0;
}

/* Moves the children of `pid` from `parents` to `pids`, so that a reused pid cannot make a loop. */
static void take_children(struct hashmap *parents, u32 pid, pid_list *pids)
{
	hashmap__for_each(parents, entry) {
		if (entry->value == pid) {
			vec__push(pids, entry->key);
			entry->value = UINT64_MAX;
		}
	}
}

/* The kernel's own lists of children are optional, and may skip some while others exit. */
int proc__descendants(u32 pid, pid_list *pids)
{
	scoped(hashmap__drop) struct hashmap parents = {};
	scoped(vec__release) pid_list all = {};
	struct proc_status status;
	size_t next = pids->len;
	int err = proc__stat(pid, 0, &status) ?: proc__all(&all);

	if (err)
		return err;
	vec__for_each(&all, other)
		if (*other != pid && !proc__stat(*other, 0, &status))
			hashmap__slot(&parents, *other)->value = status.parent_pid;
	take_children(&parents, pid, pids);
	while (next < pids->len)
		take_children(&parents, pids->items[next++], pids);
	return 0;
}

static int add_members(const char *group, pid_list *pids)
{
	cleanup(free) char *path = xasprintf("%s/cgroup.procs", group);
	scoped(strbuf__free) struct strbuf text = {};

	/* A threaded cgroup refuses: its processes are listed by the root of its subtree. */
	if (read_file(path, &text) && errno != EOPNOTSUPP)
		return fail_errno("cannot read %s", path);
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		u32 pid = strtoul(line, NULL, 10);

		if (pid) /* 0 stands for a process outside this PID namespace */
			vec__push(pids, pid);
	}
	return 0;
}

int proc__in_cgroup(const char *directory, pid_list *pids)
{
	scoped(vec__release) VEC(char *) pending = {};
	int err = 0;

	vec__push(&pending, xstrdup(directory));
	for (size_t i = 0; i < pending.len; i++) {
		cleanup(free) char *group = pending.items[i];
		int failure = add_members(group, pids);
		cleanup(closedir) DIR *listing = failure ? NULL : opendir(group);

		/* Groups below may be removed at any moment. */
		if (!i || (failure != -ENOENT && failure != -ENODEV))
			err = err ?: failure;
		for (struct dirent *entry; listing && (entry = readdir(listing));)
			if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
			    strcmp(entry->d_name, "..") != 0)
				vec__push(&pending, xasprintf("%s/%s", group, entry->d_name));
	}
	return err;
}

int proc__check_namespace(void)
{
	scoped(strbuf__free) struct strbuf text = {};
	cleanup(free) char *expected = xasprintf("\t%d\n", getpid());

	/* NSpid lists a pid for each namespace from that of /proc inwards. */
	if (!read_file("/proc/self/status", &text) &&
	    text__starts_with(after(&text, "\nNSpid:") ?: expected, expected))
		return 0;
	error__set("/proc does not show the PID namespace that pybpftrace runs in");
	error__remedy("mount a fresh /proc there, as `unshare --mount-proc` does");
	return -EXDEV;
}

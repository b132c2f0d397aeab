// SPDX-License-Identifier: MIT
#include "attach/scope.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/error.h"
#include "kernel/features.h"

/* The id of a cgroup is the inode number of its directory. */
static int find_cgroup(const char *path, __u64 *id)
{
	struct statfs filesystem;
	struct stat directory;

	if (stat(path, &directory) || statfs(path, &filesystem))
		return fail_errno("cannot find the cgroup %s", path);
	if (filesystem.f_type != CGROUP2_SUPER_MAGIC || !S_ISDIR(directory.st_mode)) {
		error__set("%s is not a cgroup of version 2", path);
		error__remedy("give a directory under the mount that `findmnt -t cgroup2` shows");
		return -EINVAL;
	}
	*id = directory.st_ino;
	return 0;
}

static int choose_links(struct programs *programs, const struct capture_opts *opts)
{
	bool probes = programs->uprobes || programs__get(programs, on_call_site);
	int err;

	/* Sampling what already runs does without any uprobe, and other modes will if they must. */
	if (!probes && opts->call_mode == CALLS_SAMPLED && !opts->target.command)
		return 0;
	err = features__sleepable_uprobes();
	if (err)
		return probes ? err : 0;
	err = opts->link == LINK_PERF ? -ENOTSUP : features__multi_links();
	programs->multi_links = !err;
	if (err && opts->link != LINK_MULTI)
		err = features__perf_uprobes();
	programs->config.holds = !err;
	if (!err)
		programs__pick(programs, on_loader);
	if (probes && programs->config.follow)
		programs__pick(programs, on_libc_fork);
	/* A kernel without multi links is one where holds need breaks. */
	if (probes && !programs->multi_links && opts->link != LINK_PERF) {
		programs__pick(programs, on_lock_wait);
		programs__pick(programs, on_lock_taken);
	}
	return probes ? err : 0;
}

int scope__configure(struct programs *programs, const struct capture_opts *opts)
{
	const struct target *target = &opts->target;
	struct config *config = &programs->config;
	struct stat namespace;

	if (stat("/proc/self/ns/pid", &namespace))
		return fail_errno("cannot find the tracer's PID namespace");
	config->pid_namespace = namespace.st_ino;
	config->tracer_pid = getpid();
	config->scope = target->all ? SCOPE_ALL : target->cgroup ? SCOPE_CGROUP : SCOPE_TREE;
	config->follow = !target->no_follow;
	return (target->cgroup ? find_cgroup(target->cgroup, &config->cgroup) : 0)
		       ?: choose_links(programs, opts);
}

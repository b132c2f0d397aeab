// SPDX-License-Identifier: MIT
#include "attach/adopt.h"

#include <fcntl.h>

#include "arch/arch.h"
#include "attach/announce.h"
#include "attach/probes.h"
#include "base/clock.h"
#include "base/error.h"
#include "python/plan/hold_sites.h"

static const char *const usual_loaders[] = { ARCH_LOADERS };

bool adopt__is_alive(u32 pid)
{
	struct proc_status status;
	int err = proc__status(pid, &status);

	/* Any other failure, such as a lack of descriptors, shows when it is examined. */
	if (err)
		return err != -ESRCH;
	return !status.kernel_thread && (status.state != 'Z' || status.threads > 1);
}

/* From here on the kernel follows the process. NULL if it has gone, or is taken in already. */
static struct tracee *enrol(struct adoption *adoption, u32 pid)
{
	struct tracees *tracees = adoption->tracees;
	int processes = bpf_map__fd(tracees->programs->bpf->maps.processes);
	struct process process = { .image = FIRST_ADOPTED_IMAGE + adoption->last_image++ };

	/* In a tree, one that the kernel knows comes with a notification of its own. */
	if (bpf_map_update_elem(processes, &pid, &process, BPF_NOEXIST) &&
	    (tracees->programs->config.scope == SCOPE_TREE ||
	     bpf_map_lookup_elem(processes, &pid, &process) ||
	     hashmap__find(&tracees->by_image, process.image)))
		return NULL;
	if (!adopt__is_alive(pid)) {
		bpf_map_delete_elem(processes, &pid);
		return NULL;
	}
	return tracee__new(tracees, pid, process.image, clock__now());
}

static void probe_usual_loaders(struct tracees *tracees, u32 pid)
{
	for (size_t i = 0; i < ARRAY_SIZE(usual_loaders); i++)
		binaries__probe_loader(&tracees->binaries, pid, usual_loaders[i]);
}

static int take_in(struct tracee *tracee)
{
	struct tracees *tracees = tracee->all;
	int err;

	binaries__probe_loader_of(&tracees->binaries, tracee->python.pid);
	err = probes__examine(tracee, NULL);
	if (err == -ENOEXEC && tracees->programs->config.scope == SCOPE_TREE)
		announce__process(tracee, REASON_NOT_PYTHON);
	return err;
}

static int check_root(u32 pid)
{
	struct proc_status status;

	if (proc__status(pid, &status)) {
		error__set("no process has pid %u", pid);
		error__remedy("`pybpftrace ps` lists the Python processes");
		return -ESRCH;
	}
	if (status.pid != pid) {
		error__set("%u is a thread, not a process", pid);
		error__remedy("use -p %u --tid %u", status.pid, pid);
		return -EINVAL;
	}
	if (pid == (u32)getpid())
		return fail(-EINVAL, "pid %u is the tracer itself", pid);
	if (!adopt__is_alive(pid))
		return fail(-ESRCH, "pid %u is %s", pid,
			    status.kernel_thread ? "a kernel thread" : "a process that has exited");
	return 0;
}

/* A root that is not Python is worth waiting on, for its children; one that is refused is not. */
static int take_in_root(struct adoption *adoption, u32 pid)
{
	bool follow = adoption->tracees->programs->config.follow;
	struct tracee *tracee = enrol(adoption, pid);
	int err = tracee ? take_in(tracee) : 0;

	/* It called exec meanwhile, and the new image comes with a notification of its own. */
	if (err == -ESRCH && adopt__is_alive(pid))
		return 0;
	if (err != -ENOEXEC)
		return err ? fail_within(err, "cannot trace pid %u", pid) : 0;
	if (follow)
		return 0;
	error__set("pid %u is not a Python process", pid);
	error__remedy("leave out --no-follow to trace its children; "
		      "`pybpftrace ps` lists the Python processes");
	return err;
}

int adopt__roots(struct adoption *adoption)
{
	const struct target *target = &adoption->tracees->opts->target;
	size_t failed = 0;
	int err = 0;

	vec__for_each(&target->pids, pid) {
		err = check_root(*pid);
		if (err)
			return err;
	}
	vec__for_each(&target->pids, pid) {
		err = take_in_root(adoption, *pid);
		failed += err != 0;
	}
	return failed == target->pids.len ? err : 0;
}

int adopt__launched(struct adoption *adoption, u32 pid, const char *path)
{
	cleanup(close) int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	cleanup(free) char *loader = fd < 0 ? NULL : hold_sites__loader_path(fd);

	if (!enrol(adoption, pid))
		return fail(-ESRCH, "the process for %s ended before it was started", path);
	probe_usual_loaders(adoption->tracees, pid);
	if (loader)
		binaries__probe_loader(&adoption->tracees->binaries, pid, loader);
	return 0;
}

int adopt__list(struct adoption *adoption)
{
	const struct target *target = &adoption->tracees->opts->target;

	if (target->all || target->cgroup) {
		probe_usual_loaders(adoption->tracees, getpid());
		return target->all ? proc__all(&adoption->waiting)
				   : proc__in_cgroup(target->cgroup, &adoption->waiting);
	}
	if (!target->no_follow)
		vec__for_each(&target->pids, pid)
			proc__descendants(*pid, &adoption->waiting);
	return 0;
}

bool adopt__next(struct adoption *adoption)
{
	struct tracee *tracee = NULL;
	u32 pid;

	if (adoption->next == adoption->waiting.len) {
		/* A descendant may have forked before it was enrolled; so look until none is new.
		 */
		if (!adoption->found_new || adoption->tracees->programs->config.scope != SCOPE_TREE)
			return false;
		adoption->found_new = false;
		adoption->next = adoption->waiting.len = 0;
		adopt__list(adoption);
		return true;
	}
	pid = adoption->waiting.items[adoption->next++];
	if (pid != (u32)getpid() && adopt__is_alive(pid))
		tracee = enrol(adoption, pid);
	if (tracee) {
		adoption->found_new = true;
		take_in(tracee);
	}
	return true;
}

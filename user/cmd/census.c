// SPDX-License-Identifier: MIT
#include "cmd/census.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/hashmap.h"
#include "cmd/command.h"
#include "cmd/results.h"
#include "proc/proc.h"

static int compare_pids(const void *a, const void *b)
{
	return COMPARE(*(const u32 *)a, *(const u32 *)b);
}

static void sort_unique(pid_list *pids)
{
	size_t kept = 0;

	vec__sort(pids, compare_pids);
	vec__for_each(pids, pid)
		if (!kept || pids->items[kept - 1] != *pid)
			pids->items[kept++] = *pid;
	pids->len = kept;
}

static int list_named(const struct target *target, pid_list *pids, struct hashmap *named)
{
	vec__for_each(&target->pids, id) {
		struct proc_status status;
		int err = proc__status(*id, &status);

		if (!err && !target->no_follow)
			err = proc__descendants(status.pid, pids);
		if (err)
			return err;
		vec__push(pids, status.pid);
		hashmap__slot(named, status.pid);
	}
	return 0;
}

static int list(const struct target *target, pid_list *pids, struct hashmap *named)
{
	if (target->pids.len)
		return list_named(target, pids, named);
	return target->cgroup ? proc__in_cgroup(target->cgroup, pids) : proc__all(pids);
}

static void add_refusal(struct census *census, u32 pid, const char *reason)
{
	vec__push(&census->entries, (struct census_entry){ { .pid = pid }, xstrdup(reason) });
}

static void examine(struct census *census, struct interpreter_cache *cache, u32 pid, bool named)
{
	struct census_entry entry = {};
	int err = interpreter_cache__find(cache, pid, &entry.process);
	cleanup(free) char *reason = err ? error__with_remedy() : NULL;

	if (!err)
		vec__push(&census->entries, entry);
	else if (!named && (err == -EACCES || err == -EPERM))
		census->denied++;
	else if (err != -ENOEXEC && (named || err != -ESRCH))
		add_refusal(census, pid, reason);
}

static int census__take(struct census *census, const struct target *target)
{
	cleanup(interpreter_cache__free) struct interpreter_cache *cache =
		interpreter_cache__new(census->args->wish);
	scoped(hashmap__drop) struct hashmap named = {};
	scoped(vec__release) pid_list pids = {};
	int err = proc__check_namespace() ?: list(target, &pids, &named);

	if (err)
		return err;
	sort_unique(&pids);
	vec__for_each(&pids, pid)
		examine(census, cache, *pid, hashmap__find(&named, *pid));
	if (census->entries.len)
		return 0;

	vec__for_each(&pids, pid)
		if (hashmap__find(&named, *pid))
			add_refusal(census, *pid,
				    target->no_follow ? "it does not run CPython"
						      : "neither it nor a descendant runs CPython");
	return 0;
}

void census_entry__put_command(const struct census_entry *entry, struct strbuf *out)
{
	size_t start = out->len;

	proc__argv(entry->process.pid, out);
	/* A rewritten process title is padded with NULs. */
	while (out->len > start && !out->data[out->len - 1])
		strbuf__truncate(out, out->len - 1);
	for (size_t i = start; i < out->len; i++)
		if (!out->data[i])
			out->data[i] = ' ';
}

static void census__free(struct census *census)
{
	vec__for_each(&census->entries, entry) {
		py_process__release(&entry->process);
		free(entry->reason);
	}
	vec__free(&census->entries);
}

int census__run(const struct census_args *args,
		int (*print)(const struct census *census, struct output *out))
{
	scoped(census__free) struct census census = { .args = args };
	struct results results = {};
	int err;

	if (census__take(&census, &args->target) ||
	    results__open(&results, &args->output, &args->display))
		return command__failure();
	if (!args->output.no_pager)
		results__page(&results);
	err = results__finish(&results, true, print(&census, &results.out));
	if (census.denied)
		notify("no permission to examine %u %s; run as root to see all", census.denied,
		       census.denied == 1 ? "process" : "processes");
	return err && err != -EPIPE ? command__failure() : EXIT_SUCCESS;
}

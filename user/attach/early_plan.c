// SPDX-License-Identifier: MIT
#include "attach/early_plan.h"

#include "base/alloc.h"
#include "base/threading.h"
#include "proc/launch.h"

struct early_plan {
	struct interpreter_cache *cache;
	const char *path;
	u32 pid;
	pthread_t thread;
	bool running;
};

static void *look_ahead(void *arg)
{
	scoped(py_process__release) struct py_process process = {};
	const struct early_plan *early_plan = arg;

	if (early_plan->path)
		interpreter_cache__expect(early_plan->cache, early_plan->path);
	else if (early_plan->pid)
		interpreter_cache__find(early_plan->cache, early_plan->pid, &process);
	return NULL;
}

struct early_plan *early_plan__start(const struct capture_opts *opts, const struct launch *launch)
{
	struct early_plan *early_plan = xnew(struct early_plan);

	early_plan->cache = interpreter_cache__new(opts->source);
	early_plan->path = launch ? launch__path(launch) : NULL;
	early_plan->pid = opts->target.pids.len ? opts->target.pids.items[0] : 0;
	early_plan->running =
		!thread__start(&early_plan->thread, "early plan", look_ahead, early_plan);
	return early_plan;
}

struct interpreter_cache *early_plan__finish(struct early_plan *early_plan)
{
	struct interpreter_cache *cache = early_plan->cache;

	if (early_plan->running)
		pthread_join(early_plan->thread, NULL);
	free(early_plan);
	return cache;
}

// SPDX-License-Identifier: MIT
#include "capture/scout.h"

#include "base/alloc.h"
#include "capture/threading.h"
#include "proc/launch.h"

struct scout {
	struct interpreter_cache *cache;
	const char *path;
	u32 pid;
	pthread_t thread;
	bool running;
};

static void *look_ahead(void *arg)
{
	scoped(py_process__release) struct py_process process = {};
	const struct scout *scout = arg;

	if (scout->path)
		interpreter_cache__expect(scout->cache, scout->path);
	else if (scout->pid)
		interpreter_cache__find(scout->cache, scout->pid, &process);
	return NULL;
}

struct scout *scout__start(const struct capture_opts *opts, const struct launch *launch)
{
	struct scout *scout = xnew(struct scout);

	scout->cache = interpreter_cache__new(opts->source);
	scout->path = launch ? launch__path(launch) : NULL;
	scout->pid = opts->target.pids.len ? opts->target.pids.items[0] : 0;
	scout->running = !thread__start(&scout->thread, "scout", look_ahead, scout);
	return scout;
}

struct interpreter_cache *scout__finish(struct scout *scout)
{
	struct interpreter_cache *cache = scout->cache;

	if (scout->running)
		pthread_join(scout->thread, NULL);
	free(scout);
	return cache;
}

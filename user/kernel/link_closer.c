// SPDX-License-Identifier: MIT
#include "kernel/link_closer.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/threading.h"

#define MAX_WORKERS 64

struct link_closer {
	pthread_mutex_t lock;
	pthread_cond_t wanted, done;
	link_list queue;
	size_t closing;
	u64 closed_ns;
	bool multi_links, paused, ending;
	VEC(pthread_t) workers;
};

/* With the lock, which it gives up meanwhile. The newest is the likeliest to slow a process. */
static void close_one(struct link_closer *closer)
{
	struct link link = closer->queue.items[--closer->queue.len];

	closer->closing++;
	pthread_mutex_unlock(&closer->lock);
	link__close(&link);
	pthread_mutex_lock(&closer->lock);
	closer->closed_ns = clock__now();
	if (!--closer->closing)
		pthread_cond_signal(&closer->done);
}

static void *work(void *arg)
{
	struct link_closer *closer = arg;

	guard(&closer->lock);
	while (!closer->ending) {
		if (closer->queue.len && !closer->paused)
			close_one(closer);
		else
			pthread_cond_wait(&closer->wanted, &closer->lock);
	}
	return NULL;
}

/* With the lock. Without another worker the rest is only slower. */
static void add_workers(struct link_closer *closer, size_t limit)
{
	pthread_t worker;

	while (closer->workers.len < MIN(closer->queue.len + closer->closing, limit) &&
	       !thread__start(&worker, "link closer", work, closer))
		vec__push(&closer->workers, worker);
}

struct link_closer *link_closer__new(bool multi_links)
{
	struct link_closer *closer = xnew(struct link_closer);

	pthread_mutex_init(&closer->lock, NULL);
	pthread_cond_init(&closer->wanted, NULL);
	pthread_cond_init(&closer->done, NULL);
	closer->multi_links = multi_links;
	return closer;
}

void link_closer__add(struct link_closer *closer, link_list *links)
{
	guard(&closer->lock);
	vec__for_each(links, link) {
		vec__push(&closer->queue, *link);
		pthread_cond_signal(&closer->wanted);
	}
	add_workers(closer, closer->multi_links ? MAX_WORKERS : 1);
	vec__free(links);
}

void link_closer__pause(struct link_closer *closer, bool paused)
{
	guard(&closer->lock);
	closer->paused = paused;
	for (size_t i = 0; !paused && i < MIN(closer->queue.len, closer->workers.len); i++)
		pthread_cond_signal(&closer->wanted);
}

size_t link_closer__backlog(struct link_closer *closer)
{
	guard(&closer->lock);
	return closer->queue.len + closer->closing;
}

bool link_closer__worked_since(struct link_closer *closer, u64 when)
{
	guard(&closer->lock);
	return closer->closing || closer->closed_ns >= when;
}

void link_closer__wait(struct link_closer *closer)
{
	link_closer__pause(closer, false);
	guard(&closer->lock);
	while (closer->queue.len)
		close_one(closer);
	while (closer->closing)
		pthread_cond_wait(&closer->done, &closer->lock);
}

void link_closer__free(struct link_closer *closer)
{
	/* Part of the wait for a perf uprobe is outside the mutex. */
	pthread_mutex_lock(&closer->lock);
	closer->paused = false;
	add_workers(closer, MAX_WORKERS);
	pthread_mutex_unlock(&closer->lock);
	link_closer__wait(closer);

	pthread_mutex_lock(&closer->lock);
	closer->ending = true;
	pthread_cond_broadcast(&closer->wanted);
	pthread_mutex_unlock(&closer->lock);
	vec__for_each(&closer->workers, worker)
		pthread_join(*worker, NULL);
	vec__free(&closer->workers);
	vec__free(&closer->queue);
	free(closer);
}

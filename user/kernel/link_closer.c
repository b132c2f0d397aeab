// SPDX-License-Identifier: MIT
#include "kernel/link_closer.h"

#include <pthread.h>

#include "base/alloc.h"
#include "base/threading.h"

#define MAX_WORKERS 32

struct link_closer {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	link_list queue;
	bool paused, closing;
	VEC(pthread_t) workers;
};

static void *work(void *arg)
{
	struct link_closer *link_closer = arg;

	pthread_mutex_lock(&link_closer->lock);
	while (link_closer->queue.len || !link_closer->closing) {
		struct link link;

		if (!link_closer->queue.len || link_closer->paused) {
			pthread_cond_wait(&link_closer->changed, &link_closer->lock);
			continue;
		}
		link = link_closer->queue.items[--link_closer->queue.len];
		pthread_mutex_unlock(&link_closer->lock);
		link__close(&link);
		pthread_mutex_lock(&link_closer->lock);
	}
	pthread_mutex_unlock(&link_closer->lock);
	return NULL;
}

/* Without another worker the rest is only slower. */
static void add_worker(struct link_closer *link_closer)
{
	pthread_t worker;

	if (!thread__start(&worker, "reaper", work, link_closer))
		vec__push(&link_closer->workers, worker);
}

struct link_closer *link_closer__new(void)
{
	struct link_closer *link_closer = xnew(struct link_closer);

	pthread_mutex_init(&link_closer->lock, NULL);
	pthread_cond_init(&link_closer->changed, NULL);
	add_worker(link_closer);
	return link_closer;
}

void link_closer__add(struct link_closer *link_closer, link_list *links)
{
	pthread_mutex_lock(&link_closer->lock);
	vec__for_each(links, link)
		vec__push(&link_closer->queue, *link);
	pthread_cond_broadcast(&link_closer->changed);
	pthread_mutex_unlock(&link_closer->lock);
	vec__free(links);
}

void link_closer__pause(struct link_closer *link_closer, bool paused)
{
	pthread_mutex_lock(&link_closer->lock);
	link_closer->paused = paused;
	if (!paused && link_closer->queue.len)
		pthread_cond_broadcast(&link_closer->changed);
	pthread_mutex_unlock(&link_closer->lock);
}

void link_closer__hurry(struct link_closer *link_closer)
{
	size_t left;

	pthread_mutex_lock(&link_closer->lock);
	link_closer->paused = false;
	link_closer->closing = true;
	left = link_closer->queue.len;
	pthread_cond_broadcast(&link_closer->changed);
	pthread_mutex_unlock(&link_closer->lock);

	for (size_t i = link_closer->workers.len; i < MIN(left + 1, MAX_WORKERS); i++)
		add_worker(link_closer);
}

void link_closer__free(struct link_closer *link_closer)
{
	link_closer__hurry(link_closer);
	work(link_closer);
	vec__for_each(&link_closer->workers, worker)
		pthread_join(*worker, NULL);
	vec__free(&link_closer->workers);
	vec__free(&link_closer->queue);
	free(link_closer);
}

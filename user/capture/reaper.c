// SPDX-License-Identifier: MIT
#include "capture/reaper.h"

#include <pthread.h>

#include "base/alloc.h"
#include "capture/threading.h"

#define MAX_WORKERS 32

struct reaper {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	link_list queue;
	bool paused, closing;
	VEC(pthread_t) workers;
};

static void *work(void *arg)
{
	struct reaper *reaper = arg;

	pthread_mutex_lock(&reaper->lock);
	while (reaper->queue.len || !reaper->closing) {
		struct link link;

		if (!reaper->queue.len || reaper->paused) {
			pthread_cond_wait(&reaper->changed, &reaper->lock);
			continue;
		}
		link = reaper->queue.items[--reaper->queue.len];
		pthread_mutex_unlock(&reaper->lock);
		link__close(&link);
		pthread_mutex_lock(&reaper->lock);
	}
	pthread_mutex_unlock(&reaper->lock);
	return NULL;
}

/* Without another worker the rest is only slower. */
static void add_worker(struct reaper *reaper)
{
	pthread_t worker;

	if (!thread__start(&worker, "reaper", work, reaper))
		vec__push(&reaper->workers, worker);
}

struct reaper *reaper__new(void)
{
	struct reaper *reaper = xnew(struct reaper);

	pthread_mutex_init(&reaper->lock, NULL);
	pthread_cond_init(&reaper->changed, NULL);
	add_worker(reaper);
	return reaper;
}

void reaper__add(struct reaper *reaper, link_list *links)
{
	pthread_mutex_lock(&reaper->lock);
	vec__for_each(links, link)
		vec__push(&reaper->queue, *link);
	pthread_cond_broadcast(&reaper->changed);
	pthread_mutex_unlock(&reaper->lock);
	vec__free(links);
}

void reaper__pause(struct reaper *reaper, bool paused)
{
	pthread_mutex_lock(&reaper->lock);
	reaper->paused = paused;
	if (!paused && reaper->queue.len)
		pthread_cond_broadcast(&reaper->changed);
	pthread_mutex_unlock(&reaper->lock);
}

void reaper__hurry(struct reaper *reaper)
{
	size_t left;

	pthread_mutex_lock(&reaper->lock);
	reaper->paused = false;
	reaper->closing = true;
	left = reaper->queue.len;
	pthread_cond_broadcast(&reaper->changed);
	pthread_mutex_unlock(&reaper->lock);

	for (size_t i = reaper->workers.len; i < MIN(left + 1, MAX_WORKERS); i++)
		add_worker(reaper);
}

void reaper__free(struct reaper *reaper)
{
	reaper__hurry(reaper);
	work(reaper);
	vec__for_each(&reaper->workers, worker)
		pthread_join(*worker, NULL);
	vec__free(&reaper->workers);
	vec__free(&reaper->queue);
	free(reaper);
}

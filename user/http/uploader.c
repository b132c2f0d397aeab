// SPDX-License-Identifier: MIT
#include "http/uploader.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/threading.h"
#include "base/units.h"

#define MAX_QUEUED_BYTES (8 << 20)
#define FIRST_PAUSE_NS	 NS_PER_SEC
#define LAST_PAUSE_NS	 (60 * NS_PER_SEC)

/* So that one body which a server keeps failing on does not hold up the rest for ever. */
#define MAX_AGE_NS (900 * NS_PER_SEC)

struct upload {
	struct strbuf body;
	u64 added_ns;
};

struct uploader {
	const char *url;
	struct http_client *client;
	upload_judge *judge;
	pthread_t thread;
	bool running;

	/* The thread's own. */
	u64 pause_ns;
	enum upload_result last;
	u32 last_status;

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	VEC(struct upload) queue;
	struct upload_stats stats;
	bool closing;
};

static struct upload take_oldest(struct uploader *uploader)
{
	struct upload *all = uploader->queue.items, oldest = *all;

	memmove(all, all + 1, --uploader->queue.len * sizeof(*all));
	return oldest;
}

static void settle(struct uploader *uploader, struct upload upload, enum upload_result result)
{
	uploader->stats.results[result]++;
	uploader->stats.queued_bytes -= upload.body.len;
	strbuf__free(&upload.body);
}

/* A line for each change, and none for each failure. */
static void tell(struct uploader *uploader, enum upload_result result, u32 status)
{
	if (result == UPLOAD_SENT && uploader->last != UPLOAD_SENT)
		notify("%s takes pushes again", uploader->url);
	else if (result != UPLOAD_SENT &&
		 (result != uploader->last || status != uploader->last_status))
		notify("cannot push to %s: %s; %s", uploader->url, error__message(),
		       result == UPLOAD_RETRIED ? "it is kept for another try" : "it is dropped");
	uploader->last = result;
	uploader->last_status = status;
}

/* Sets `wait_ns` to the time until the next try. Its random part spreads a fleet's tries. */
static enum upload_result try_once(struct uploader *uploader, const struct strbuf *body,
				   u64 *wait_ns)
{
	struct http_answer answer = {};
	enum upload_result result = http_client__post(uploader->client, body, &answer)
					    ? UPLOAD_RETRIED
					    : uploader->judge(&answer);
	u64 pause = MIN(2 * uploader->pause_ns ?: FIRST_PAUSE_NS, LAST_PAUSE_NS);

	strbuf__free(&answer.body);
	tell(uploader, result, answer.status);
	uploader->pause_ns = result == UPLOAD_RETRIED ? pause : 0;
	*wait_ns = MAX(pause - arc4random_uniform(pause / 2 / NS_PER_MS) * NS_PER_MS,
		       MIN(answer.retry_after_ns, MAX_AGE_NS));
	return result;
}

static void rest(struct uploader *uploader, u64 ns)
{
	u64 end = clock__read(CLOCK_MONOTONIC) + ns;
	struct timespec deadline = { (time_t)(end / NS_PER_SEC), (long)(end % NS_PER_SEC) };

	while (!uploader->closing && !pthread_cond_clockwait(&uploader->changed, &uploader->lock,
							     CLOCK_MONOTONIC, &deadline))
		;
}

/* With the lock held. UPLOAD_RETRIED means that the last try at the end has failed. */
static enum upload_result deliver(struct uploader *uploader, const struct upload *upload)
{
	while (clock__now() < upload->added_ns + MAX_AGE_NS) {
		enum upload_result result;
		u64 wait_ns;

		pthread_mutex_unlock(&uploader->lock);
		result = try_once(uploader, &upload->body, &wait_ns);
		pthread_mutex_lock(&uploader->lock);
		if (result != UPLOAD_RETRIED || uploader->closing)
			return result;
		uploader->stats.results[UPLOAD_RETRIED]++;
		rest(uploader, wait_ns);
	}
	return UPLOAD_DROPPED;
}

static void *run(void *context)
{
	struct uploader *uploader = context;
	enum upload_result result = UPLOAD_SENT;

	pthread_mutex_lock(&uploader->lock);
	while (result != UPLOAD_RETRIED && (uploader->queue.len || !uploader->closing)) {
		struct upload upload;

		if (!uploader->queue.len) {
			pthread_cond_wait(&uploader->changed, &uploader->lock);
			continue;
		}
		upload = take_oldest(uploader);
		result = deliver(uploader, &upload);
		settle(uploader, upload, result == UPLOAD_RETRIED ? UPLOAD_DROPPED : result);
	}
	pthread_mutex_unlock(&uploader->lock);
	return NULL;
}

int uploader__open(const struct http_endpoint *endpoint, upload_judge *judge,
		   struct uploader **uploader)
{
	struct http_client *client;
	int err = http_client__open(endpoint, &client);

	if (err)
		return err;
	*uploader = xnew(struct uploader);
	**uploader =
		(struct uploader){ endpoint->url, client, judge, .lock = PTHREAD_MUTEX_INITIALIZER,
				   .changed = PTHREAD_COND_INITIALIZER };
	return 0;
}

int uploader__add(struct uploader *uploader, struct strbuf *body)
{
	/* A copy, since a buffer has room to spare. */
	struct upload upload = { { xmemdup(body->data, body->len), body->len, body->len },
				 clock__now() };
	int err = 0;

	strbuf__free(body);
	pthread_mutex_lock(&uploader->lock);
	uploader->stats.queued_bytes += upload.body.len;
	while (uploader->queue.len && uploader->stats.queued_bytes > MAX_QUEUED_BYTES)
		settle(uploader, take_oldest(uploader), UPLOAD_DROPPED);
	vec__push(&uploader->queue, upload);
	pthread_mutex_unlock(&uploader->lock);
	pthread_cond_signal(&uploader->changed);
	if (!uploader->running)
		err = thread__start(&uploader->thread, "uploader", run, uploader);
	uploader->running = !err;
	return err;
}

struct upload_stats uploader__stats(struct uploader *uploader)
{
	struct upload_stats stats;

	pthread_mutex_lock(&uploader->lock);
	stats = uploader->stats;
	pthread_mutex_unlock(&uploader->lock);
	return stats;
}

void uploader__close(struct uploader *uploader, u64 deadline_ns)
{
	http_client__set_deadline(uploader->client, deadline_ns);
	pthread_mutex_lock(&uploader->lock);
	uploader->closing = true;
	pthread_mutex_unlock(&uploader->lock);
	pthread_cond_signal(&uploader->changed);
}

void uploader__free(struct uploader *uploader)
{
	const u64 *results = uploader->stats.results;
	u64 missing;

	if (!uploader->closing)
		uploader__close(uploader, 0);
	if (uploader->running)
		pthread_join(uploader->thread, NULL);
	while (uploader->queue.len)
		settle(uploader, take_oldest(uploader), UPLOAD_DROPPED);
	missing = results[UPLOAD_REFUSED] + results[UPLOAD_DROPPED];
	if (missing)
		notify("%s of %s pushes to %s were refused or dropped", units__count(missing).text,
		       units__count(missing + results[UPLOAD_SENT]).text, uploader->url);
	vec__free(&uploader->queue);
	http_client__free(uploader->client);
	free(uploader);
}

// SPDX-License-Identifier: MIT
#include "store/recorder.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/threading.h"
#include "store/digest.h"
#include "store/encode.h"

#define CHUNK_TARGET_SIZE (512U << 10)
#define CHUNK_MAX_AGE_NS  (400 * NS_PER_MS)
#define QUEUE_LENGTH	  128 /* about three seconds of events at full rate */

struct recorder {
	struct sink sink;
	const struct catalog *catalog;
	struct encoder encoder;
	u32 functions_written, stacks_written;

	struct chunk_writer writer; /* the thread's */
	pthread_t thread;
	bool running, unthreaded;

	pthread_mutex_t lock; /* over what follows */
	pthread_cond_t changed;
	struct chunk queue[QUEUE_LENGTH];
	size_t queued, written;
	bool closing;
	int write_error;
};

static int write_chunk(struct chunk_writer *writer, const struct chunk *chunk)
{
	struct chunk digest = {};
	int err = 0;

	if (chunk->header.kind == CHUNK_EVENTS && digest__make(chunk, &digest))
		err = chunk_writer__put(writer, &digest);
	strbuf__free(&digest.payload);
	return err ?: chunk_writer__put(writer, chunk);
}

static void *write_queue(void *opaque)
{
	struct recorder *recorder = opaque;
	int err = 0;

	guard(&recorder->lock);
	while (!recorder->closing || recorder->written < recorder->queued) {
		struct chunk *chunk = &recorder->queue[recorder->written % QUEUE_LENGTH];

		if (recorder->written == recorder->queued) {
			pthread_cond_wait(&recorder->changed, &recorder->lock);
			continue;
		}
		pthread_mutex_unlock(&recorder->lock);
		/* Nothing may follow a chunk that is only partly there. */
		err = err ?: write_chunk(&recorder->writer, chunk);
		strbuf__free(&chunk->payload);
		pthread_mutex_lock(&recorder->lock);
		recorder->write_error = err;
		recorder->written++;
		pthread_cond_signal(&recorder->changed);
	}
	return NULL;
}

static void stop_thread(struct recorder *recorder)
{
	if (!recorder->running)
		return;
	pthread_mutex_lock(&recorder->lock);
	recorder->closing = true;
	pthread_cond_signal(&recorder->changed);
	pthread_mutex_unlock(&recorder->lock);
	pthread_join(recorder->thread, NULL);
	recorder->running = false;
}

static int check_writes(struct recorder *recorder)
{
	guard(&recorder->lock);
	int err = recorder->write_error;

	return err ? fail(err, "cannot write the recording: %s", strerror(-err)) : 0;
}

/* Takes over the payload. */
static void enqueue(struct recorder *recorder, struct chunk *chunk)
{
	if (recorder->unthreaded) {
		recorder->write_error =
			recorder->write_error ?: write_chunk(&recorder->writer, chunk);
		strbuf__free(&chunk->payload);
		return;
	}
	guard(&recorder->lock);
	while (recorder->queued - recorder->written == QUEUE_LENGTH)
		pthread_cond_wait(&recorder->changed, &recorder->lock);
	recorder->queue[recorder->queued++ % QUEUE_LENGTH] = *chunk;
	pthread_cond_signal(&recorder->changed);
}

/* The file's numbers are the catalog's, so it is enough to write what is new there, in order. */
static bool put_next_name(struct recorder *recorder, struct strbuf *out)
{
	const struct catalog *catalog = recorder->catalog;

	if (recorder->functions_written + 1 < catalog__function_count(catalog))
		encode__function(out, catalog__function(catalog, ++recorder->functions_written));
	else if (recorder->stacks_written + 1 < catalog__stack_count(catalog))
		encode__stack(out, catalog__stack(catalog, ++recorder->stacks_written));
	else
		return false;
	return true;
}

static void enqueue_names(struct recorder *recorder)
{
	for (bool more = true; more;) {
		struct chunk chunk = { .header.kind = CHUNK_NAMES };

		while (more && chunk.payload.len < CHUNK_TARGET_SIZE)
			more = put_next_name(recorder, &chunk.payload);
		if (chunk.payload.len)
			enqueue(recorder, &chunk);
	}
}

static int seal(struct recorder *recorder)
{
	struct chunk chunk = {};

	if (!recorder->running && !recorder->unthreaded) {
		int err = thread__start(&recorder->thread, "writer", write_queue, recorder);

		if (err)
			return fail_within(err, "cannot write the recording");
		recorder->running = true;
	}
	enqueue_names(recorder);
	encoder__seal(&recorder->encoder, CHUNK_EVENTS, &chunk);
	enqueue(recorder, &chunk);
	return check_writes(recorder);
}

static int recorder_push(struct sink *sink, const struct event *event)
{
	struct recorder *recorder = container_of(sink, struct recorder, sink);
	int err;

	encoder__put(&recorder->encoder, event);
	if (event->kind != EVENT_END)
		return recorder->encoder.records.len < CHUNK_TARGET_SIZE ? 0 : seal(recorder);
	err = seal(recorder);
	stop_thread(recorder);
	return err ?: check_writes(recorder);
}

static int recorder_flush(struct sink *sink, u64 now)
{
	struct recorder *recorder = container_of(sink, struct recorder, sink);
	const struct encoder *encoder = &recorder->encoder;

	/* The first chunk does not wait, so that the file is a recording from the start. */
	if (encoder->events && (!recorder->running || now >= encoder->first_ts + CHUNK_MAX_AGE_NS))
		return seal(recorder);
	return check_writes(recorder);
}

static void recorder_free(struct sink *sink)
{
	struct recorder *recorder = container_of(sink, struct recorder, sink);

	/* The source failed before its end; what it gave is still worth having. */
	if (recorder->running && recorder->encoder.events)
		seal(recorder);
	stop_thread(recorder);
	chunk_writer__free(&recorder->writer);
	encoder__free(&recorder->encoder);
	free(recorder);
}

struct sink *recorder__new(const struct catalog *catalog, int fd, bool unthreaded)
{
	struct recorder *recorder = xnew(struct recorder);

	recorder->sink = (struct sink){ recorder_push, recorder_flush, .free = recorder_free };
	recorder->catalog = catalog;
	recorder->writer.fd = fd;
	recorder->unthreaded = unthreaded;
	pthread_mutex_init(&recorder->lock, NULL);
	pthread_cond_init(&recorder->changed, NULL);
	return &recorder->sink;
}

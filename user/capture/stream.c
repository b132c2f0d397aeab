// SPDX-License-Identifier: MIT
#include "capture/stream.h"

#include "capture/calls.h"
#include "capture/crashes.h"
#include "capture/cstacks.h"
#include "capture/functions.h"
#include "capture/gaps.h"
#include "capture/gil_waits.h"
#include "capture/glimpses.h"
#include "capture/lives.h"
#include "capture/pages.h"
#include "capture/samples.h"
#include "capture/sched.h"
#include "capture/spans.h"
#include "capture/stacks.h"
#include "capture/stalls.h"
#include "capture/subjects.h"
#include "capture/syscalls.h"
#include "capture/timed_calls.h"
#include "capture/watchlist.h"

static int decode_lost(struct stream *stream, const struct record *record, size_t size)
{
	struct event event = event_for(EVENT_LOST, record);

	event.loss.count = ((const struct lost_record *)record)->count;
	event.loss.cause = RING_FULL_CAUSE;
	stream->lost += event.loss.count;
	samples__forget_thread(stream, record->who.tid);
	gil_waits__forget_thread(stream, record->who.tid);
	return stream__push(stream, &event)
		       ?: timed_calls__abandon(stream, record->who.image, record->who.tid);
}

static int (*const decoders[NR_RECORD_KINDS])(struct stream *, const struct record *, size_t) = {
	[RECORD_CALL] = calls__decode_call,
	[RECORD_RETURN] = calls__decode_return,
	[RECORD_LOST] = decode_lost,
	[RECORD_TEXT] = functions__decode_text,
	[RECORD_FUNCTION] = functions__decode,
	[RECORD_FRAMES] = stacks__decode,
	[RECORD_FORK] = lives__decode_fork,
	[RECORD_EXEC] = lives__decode_exec,
	[RECORD_EXIT] = lives__decode_exit,
	[RECORD_SCHED_OUT] = sched__decode,
	[RECORD_SCHED_IN] = sched__decode,
	[RECORD_SAMPLE] = samples__decode,
	[RECORD_IDLE] = samples__decode_idle,
	[RECORD_IDLE_OVER] = samples__decode_idle_over,
	[RECORD_REGISTERS] = cstacks__decode,
	[RECORD_MEMORY] = cstacks__decode,
	[RECORD_RUN] = cstacks__decode,
	[RECORD_KERNEL_STACK] = cstacks__decode,
	[RECORD_CRASH] = crashes__decode,
	[RECORD_SUBJECT] = subjects__decode,
	[RECORD_SYSCALL] = syscalls__decode,
	[RECORD_GIL_WANTED] = gil_waits__decode_wanted,
	[RECORD_GIL_RELEASED] = gil_waits__decode_released,
	[RECORD_GIL_TAKEN] = gil_waits__decode_taken,
	[RECORD_SPAN_BEGIN] = spans__decode_begin,
	[RECORD_SPAN_END] = spans__decode_end,
	[RECORD_EXCEPTION] = spans__decode_exception,
	[RECORD_PAGES_ADDED] = pages__decode_added,
	[RECORD_PAGES_FREED] = pages__decode_freed,
	[RECORD_PAGES_MOVED] = pages__decode_moved,
	[RECORD_TURN_SEEN] = stalls__decode_seen,
	[RECORD_TURN_OVER] = stalls__decode_over,
	[RECORD_WATCH_HIT] = timed_calls__decode_hit,
	[RECORD_WATCH_BEGIN] = timed_calls__decode_begin,
	[RECORD_WATCH_END] = timed_calls__decode_end,
	[RECORD_WATCH_OBJECT] = glimpses__decode_object,
	[RECORD_WATCH_FRAME] = glimpses__decode_frame,
	[RECORD_WATCH_SEEN] = glimpses__decode_seen,
};

static int decode(void *stream, const struct record *record, size_t size)
{
	return decoders[record->kind](stream, record, size);
}

static int open_letter(struct stream *stream, struct letter *letter)
{
	struct known_image *image = images__find(stream, letter->image);

	switch (letter->kind) {
	case LETTER_EXAMINED:
		lives__examined(stream, letter);
		break;
	case LETTER_GONE:
		images__retire(stream, letter->image, letter->ts);
		break;
	case LETTER_LIFTED:
		gaps__open(image, letter->ts);
		break;
	case LETTER_RESUMED:
		return gaps__close(stream, image, letter->ts);
	case LETTER_EVENT:
		break;
	}
	if (!letter->event)
		return 0;
	letter->event->ts = letter->ts;
	return stream__push(stream, letter->event);
}

int stream__drain(struct stream *stream, struct rings *rings, struct mailbox *mailbox, u64 limit)
{
	for (;;) {
		u64 next_letter = mailbox__next_ts(mailbox);
		int result = rings__read(rings, MIN(limit, next_letter), decode, stream);
		struct letter letter;

		if (result <= 0 || next_letter > limit)
			return result;
		letter = mailbox__take(mailbox);
		result = open_letter(stream, &letter);
		letter__release(&letter);
		if (result)
			return result;
	}
}

void stream__free(struct stream *stream)
{
	images__free(stream);
	stacks__free(stream);
	cstacks__free(stream);
	hashmap__free_all(&stream->idlers);
	hashmap__free_all(&stream->seeds);
	hashmap__free_all(&stream->subjects);
	hashmap__free_all(&stream->gil_waits);
	spans__free(stream);
	stalls__free(stream);
	hashmap__drop(&stream->page_stacks[0]);
	hashmap__drop(&stream->page_stacks[1]);
	timed_calls__free(stream);
	glimpses__free(stream);
	watchlist__free_all(stream);
}

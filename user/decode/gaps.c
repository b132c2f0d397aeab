// SPDX-License-Identifier: MIT
#include "decode/gaps.h"

static int push_part(struct stream *stream, struct known_image *image, u64 now)
{
	struct event event = { EVENT_GAP, image->python.pid, image->python.pid, .ts = now };

	if (!image->gap_unemitted_ns || now <= image->gap_unemitted_ns)
		return 0;
	event.gap.duration_ns = now - image->gap_unemitted_ns;
	event.gap.cause = image->gap_cause;
	image->gap_unemitted_ns = now;
	return stream__push(stream, &event);
}

int gaps__open(struct stream *stream, struct known_image *image, u64 now, const char *cause)
{
	int err;

	if (image->exited)
		return 0;
	err = push_part(stream, image, now);
	if (!image->gap_unemitted_ns)
		image->gap_start_ns = image->gap_unemitted_ns = now;
	image->gap_cause = cause;
	return err;
}

int gaps__close(struct stream *stream, struct known_image *image, u64 now)
{
	int err = push_part(stream, image, now);

	image->gap_unemitted_ns = 0;
	return err;
}

int gaps__push_open(struct stream *stream, u64 now)
{
	hashmap__for_each(&stream->images, entry) {
		int err = push_part(stream, entry->pointer, now);

		if (err)
			return err;
	}
	return 0;
}

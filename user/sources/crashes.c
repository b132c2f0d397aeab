// SPDX-License-Identifier: MIT
/* Turns the record of a fatal signal into an event, at the place where things first went wrong. */
#include "decode/images.h"
#include "decode/native_stacks.h"
#include "decode/stacks.h"
#include "sources/source.h"

static int push_bystander(struct source_state *self, const struct record *record)
{
	struct event event = event_for(EVENT_SAMPLE, record);

	event.stack = record->stack == STACK_NONE ? 0 : stacks__take(self->stream, record);
	return stream__push(self->stream, &event);
}

static int decode(struct source_state *self, const struct record *record, size_t size)
{
	const struct crash_record *crash = (const void *)record;
	const struct signal_site *site = &crash->fatal;
	struct known_image *image = images__find(self->stream, record->who.image);
	struct event event = event_for(EVENT_CRASH, record);

	if (!image)
		return 0;
	if (record->detail == CRASH_BYSTANDER)
		return push_bystander(self, record);
	/* Several threads may fault at once, and a kill for lack of memory is seen twice. */
	if (hashmap__find(&self->images, image->number))
		return self->opts->all_threads && record->stack != STACK_NONE
			       ? push_bystander(self, record)
			       : 0;
	hashmap__slot(&self->images, image->number);
	/* A handler that is still on the stack, as faulthandler's is, has only passed a signal on.
	 */
	if (crash->caught.signal && native_stacks__rewind(self->stream, record, &crash->caught))
		site = &crash->caught;
	event.stack = stacks__take(self->stream, record);
	event.crash =
		(struct crash_event){ .signal = site->signal,
				      .address = site->address,
				      .out_of_memory = record->detail == CRASH_OUT_OF_MEMORY };
	return stream__push(self->stream, &event);
}

static bool choose(struct source_state *self, struct programs *programs)
{
	programs__pick(programs, on_signal);
	programs__pick(programs, on_oom_kill);
	if (self->opts->all_threads)
		programs__pick(programs, on_bystander_signal);
	return true;
}

const struct source crashes_source = {
	.choose = choose,
	.decode = { [RECORD_CRASH] = decode },
};

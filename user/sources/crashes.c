// SPDX-License-Identifier: MIT
#include "sources/crashes.h"

#include "decode/images.h"
#include "decode/native_stacks.h"
#include "decode/stacks.h"

int crashes__decode(struct stream *stream, const struct record *record, size_t size)
{
	const struct crash_record *crash = (const void *)record;
	const struct signal_site *site = &crash->fatal;
	struct known_image *image = images__find(stream, record->who.image);
	struct event event = event_for(EVENT_CRASH, record);

	/* Several threads may fault at once, and a kill for lack of memory is seen twice. */
	if (!image || image->crashed)
		return 0;
	image->crashed = true;
	/* A handler that is still on the stack, as faulthandler's is, has only passed a signal on.
	 */
	if (crash->caught.signal && native_stacks__rewind(stream, record, &crash->caught))
		site = &crash->caught;
	event.stack = stacks__take(stream, record);
	event.crash = (struct crash_event){ .signal = site->signal,
					    .address = site->address,
					    .out_of_memory = record->detail };
	return stream__push(stream, &event);
}

/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Emits the begin and the end of a watched function's calls, as the call probe sees them. */
#pragma once

#include "core/emit.h"
#include "records/watch.h"
#include "shadow_state.h"

static __always_inline void watch__emit(struct shadow *shadow, const struct shadow_frame *frame,
					enum record_kind kind, enum frame_end how)
{
	struct watch_frame_record record = { record__head(kind, &shadow->thread.who),
					     frame->address, .function = frame->key.function,
					     .generator = frame->generator };

	record.head.detail = how;
	emit__event(&shadow->thread, &record.head, sizeof(record));
}

static __always_inline bool watch__wants(__u8 verdict)
{
	return !config.has_patterns || verdict & MATCHES_ONLY;
}

/* For a frame that a call probe has pushed. */
static __always_inline void watch__begin(struct shadow *shadow, const struct shadow_frame *frame)
{
	if (frame->wanted && !(frame->flags & (FRAME_RESUMED | FRAME_CONTEXT)))
		watch__emit(shadow, frame, RECORD_WATCH_BEGIN, END_RETURN);
}

/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Tells apart functions of one name, by the body and the class that identity.h describes. */
#pragma once

#include "core/frame.h"
#include "core/text.h"
#include "identity.h"

#define NAMEDTUPLE_START 0x70757464656d616eULL /* "namedtup" */

struct naming {
	struct text module;
	struct text class_name; /* empty unless this is a generated method */
	__u64 body;		/* 0 for a function that its name, file and line tell apart */
	__u64 hash;		/* of all that */
};

enum namesake_kind {
	NAMESAKE_NONE,
	NAMESAKE_BY_BODY,
	NAMESAKE_BY_CLASS, /* too, if it has one */
};

/* Returns an enum namesake_kind, or an error. */
int namesakes__kind(struct thread *thread, __u64 code);

int namesakes__body(struct thread *thread, __u64 code, struct naming *naming);

/* Needs the module. */
int namesakes__class(struct thread *thread, const struct frame *frame, struct naming *naming);

static __always_inline __u64 namesakes__self_type(struct thread *thread, const struct frame *frame)
{
	const struct py_layout *layout = &thread->image.layout;
	__u64 self = peek_word(thread, frame->address + layout->frame_locals) & ~CODE_TAG_BITS;

	return peek_word(thread, self + layout->object_type);
}

static __always_inline __u64 namesakes__bare_name(struct thread *thread, __u64 code)
{
	return peek_word(thread, code + thread->image.layout.code_file + FILE_TO_NAME);
}

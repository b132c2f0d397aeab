// SPDX-License-Identifier: MIT
#include "decode/parts.h"

#include "decode/functions.h"
#include "decode/labels.h"
#include "decode/native_stacks.h"
#include "decode/stacks.h"
#include "decode/texts.h"
#include "model/profile.h"

int parts__decode(struct stream *stream, const struct record *record)
{
	switch (record->kind) {
	case RECORD_FUNCTION:
		return functions__decode(stream, record);
	case RECORD_TEXT:
		texts__add(&images__add(stream, record->who.image, record->who.pid)->texts,
			   (const void *)record);
		break;
	case RECORD_FRAMES:
		stacks__decode(stream, record);
		break;
	case RECORD_LABEL:
		labels__decode(stream, record);
		break;
	case RECORD_REGISTERS:
	case RECORD_MEMORY:
	case RECORD_RUN:
	case RECORD_KERNEL_STACK:
		native_stacks__decode(stream, record);
	}
	return 0;
}

void parts__forget_thread(struct stream *stream, u32 tid)
{
	stacks__forget_thread(stream, tid);
	native_stacks__forget_thread(stream, tid);
	free(labels__take(stream, tid));
}

void parts__free(struct stream *stream)
{
	images__free(stream);
	stacks__free(stream);
	native_stacks__free(stream);
	hashmap__free_all(&stream->labels);
	hashmap__free_all(&stream->namesakes);
	natives__free(&stream->natives);
	profile__free_guard(&stream->pending);
}

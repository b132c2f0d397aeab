// SPDX-License-Identifier: MIT
#include "store/encode.h"

#include <string.h>

#include "base/text.h"
#include "store/schema.h"

/* A record being written. Its size is taken to fit one byte until it is known. */
struct record {
	struct strbuf *out;
	size_t body; /* where that begins */
	size_t end;  /* of the last field that is not zero */
};

static inline void put_varint(struct strbuf *out, u64 value)
{
	/* Most are one byte, and this runs several times an event. */
	if (value < 0x80 && out->len + 1 < out->cap)
		out->data[out->len++] = (char)value;
	else
		strbuf__put_varint(out, value);
}

static inline struct record record_begin(struct strbuf *out, unsigned int type)
{
	put_varint(out, type);
	put_varint(out, 0);
	return (struct record){ out, out->len, out->len };
}

static inline void record_put(struct record *record, u64 value)
{
	put_varint(record->out, value);
	if (value)
		record->end = record->out->len;
}

/* The size counts the final NUL, so 0 is free to mean that there is no text. */
static void record_put_bytes(struct record *record, const char *bytes, size_t size)
{
	scoped(strbuf__free) struct strbuf mended = {};

	/* A reader would take one stray byte for damage, and lose all that follows. */
	if (size && (bytes[size - 1] || !text__is_utf8(bytes, size))) {
		for (size_t at = 0, len; at < size; at += len + 1) {
			len = strnlen(bytes + at, size - at);
			text__put_bytes(&mended, bytes + at, len);
			strbuf__putc(&mended, '\0');
		}
		bytes = mended.data;
		size = mended.len;
	}
	record_put(record, size);
	if (size) {
		strbuf__put(record->out, bytes, size);
		record->end = record->out->len;
	}
}

static void record_put_text(struct record *record, const char *text)
{
	record_put_bytes(record, text, text ? strlen(text) + 1 : 0);
}

static void rewrite_with_long_size(const struct record *record)
{
	scoped(strbuf__free) struct strbuf body = {};
	struct strbuf *out = record->out;

	strbuf__put(&body, out->data + record->body, record->end - record->body);
	strbuf__truncate(out, record->body - 1);
	strbuf__put_varint(out, body.len);
	strbuf__put(out, body.data, body.len);
}

static inline void record_end(const struct record *record)
{
	size_t size = record->end - record->body;

	if (size >= 0x80) {
		rewrite_with_long_size(record);
		return;
	}
	record->out->data[record->body - 1] = (char)size;
	strbuf__truncate(record->out, record->end);
}

static inline void put_field(struct record *record, enum field_type type, const void *value)
{
	const struct word_list *words = value;

	switch (type) {
	case FIELD_BOOL:
	case FIELD_U8:
		record_put(record, *(const u8 *)value);
		break;
	case FIELD_U64:
		record_put(record, *(const u64 *)value);
		break;
	case FIELD_S64:
		record_put(record, *(const u64 *)value << 1 ^ -(*(const u64 *)value >> 63));
		break;
	case FIELD_TEXT:
	case FIELD_TEXT_OR_NULL:
		record_put_text(record, *(const char *const *)value);
		break;
	case FIELD_WORDS:
		record_put_bytes(record, words->data, words->size);
		break;
	default:
		record_put(record, *(const u32 *)value);
	}
}

static void put_thread(struct encoder *encoder, const struct event *event)
{
	struct record record = record_begin(&encoder->records, RECORD_THREAD);

	encoder->pid = event->pid;
	encoder->tid = event->tid;
	record_put(&record, event->pid);
	record_put(&record, event->tid);
	record_end(&record);
}

void encoder__put(struct encoder *encoder, const struct event *event)
{
	/* A step back in time could not be stored, and would end the readable part of the file. */
	u64 ts = MAX(event->ts, encoder->last_ts);
	struct record record;

	if (!encoder->events++)
		encoder->first_ts = encoder->last_ts = ts;
	put_varint(&encoder->times, ts - encoder->last_ts);
	encoder->last_ts = ts;

	if (event->pid != encoder->pid || event->tid != encoder->tid)
		put_thread(encoder, event);
	record = record_begin(&encoder->records, RECORD_FIRST_EVENT + event->kind);
	record_put(&record, event->stack);
	for (const struct field *field = schema[event->kind]; field->type; field++)
		put_field(&record, field->type, (const char *)event + field->offset);
	record_end(&record);
}

void encoder__seal(struct encoder *encoder, enum chunk_kind kind, struct chunk *chunk)
{
	chunk->header = (struct chunk_header){ .kind = kind,
					       .first_ts = encoder->first_ts,
					       .last_ts = encoder->last_ts,
					       .events = encoder->events };
	strbuf__put_varint(&chunk->payload, encoder->times.len);
	strbuf__put(&chunk->payload, strbuf__str(&encoder->times), encoder->times.len);
	strbuf__put(&chunk->payload, strbuf__str(&encoder->records), encoder->records.len);
	encoder->times.len = encoder->records.len = 0;
	encoder->events = encoder->pid = encoder->tid = 0;
}

void encoder__free(struct encoder *encoder)
{
	strbuf__free(&encoder->times);
	strbuf__free(&encoder->records);
}

void encode__function(struct strbuf *out, const struct function *function)
{
	struct record record = record_begin(out, RECORD_FUNCTION);

	record_put_text(&record, function->name);
	record_put_text(&record, function->module);
	record_put_text(&record, function->file);
	record_put(&record, function->line);
	record_put(&record, function->kind);
	record_put(&record, function->origin);
	record_end(&record);
}

void encode__stack(struct strbuf *out, struct stack stack)
{
	struct record record = record_begin(out, RECORD_STACK);

	record_put(&record, stack.len);
	for (size_t i = 0; i < stack.len; i++) {
		record_put(&record, stack.frames[i].function);
		record_put(&record, stack.frames[i].line);
	}
	/* With its zeroes, so that a reader can hold the count against the size. */
	record.end = out->len;
	record_end(&record);
}

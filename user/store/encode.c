// SPDX-License-Identifier: MIT
#include "store/encode.h"

#include "base/text.h"
#include "store/schema.h"

/* A record being written. Its size is taken to fit one byte until it is known. */
struct draft_record {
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

static inline struct draft_record body_begin(struct strbuf *out)
{
	put_varint(out, 0);
	return (struct draft_record){ out, out->len, out->len };
}

static inline struct draft_record record_begin(struct strbuf *out, unsigned int type)
{
	put_varint(out, type);
	return body_begin(out);
}

static inline void record_put(struct draft_record *record, u64 value)
{
	put_varint(record->out, value);
	if (value)
		record->end = record->out->len;
}

/* The size counts the final NUL, so 0 is free to mean that there is no text. */
static void record_put_bytes(struct draft_record *record, const char *bytes, size_t size)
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

static void record_put_text(struct draft_record *record, const char *text)
{
	record_put_bytes(record, text, text ? strlen(text) + 1 : 0);
}

static void rewrite_with_long_size(const struct draft_record *record)
{
	scoped(strbuf__free) struct strbuf body = {};
	struct strbuf *out = record->out;

	strbuf__put(&body, out->data + record->body, record->end - record->body);
	strbuf__truncate(out, record->body - 1);
	strbuf__put_varint(out, body.len);
	strbuf__put(out, body.data, body.len);
}

static inline void record_end(const struct draft_record *record)
{
	size_t size = record->end - record->body;

	if (size >= 0x80) {
		rewrite_with_long_size(record);
		return;
	}
	record->out->data[record->body - 1] = (char)size;
	strbuf__truncate(record->out, record->end);
}

static void put_list(struct draft_record *record, const struct field *field, struct list list);

static __always_inline void put_fields(struct draft_record *record, const struct field *fields,
				       const void *base)
{
	fields__for_each(fields, field) {
		u64 number = field->type < FIELD_TEXT ? field__number(field, base) : 0;

		if (field->type < FIELD_TEXT)
			record_put(record, field->type == FIELD_S64 ? number << 1 ^ -(number >> 63)
								    : number);
		else if (field->type == FIELD_WORDS)
			record_put_bytes(record, field__value(field, base, struct word_list).data,
					 field__value(field, base, struct word_list).size);
		else if (field->type == FIELD_LIST)
			put_list(record, field, field__value(field, base, struct list));
		else
			record_put_text(record, field__value(field, base, const char *));
	}
}

/* Each item is like a record without a type, so it too can gain fields. */
static void put_list(struct draft_record *record, const struct field *field, struct list list)
{
	record_put(record, list.len);
	for (size_t i = 0; i < list.len; i++) {
		struct draft_record item = body_begin(record->out);

		put_fields(&item, field->fields, list.items + i * field->item_size);
		record_end(&item);
		record->end = record->out->len;
	}
}

static void put_thread(struct encoder *encoder, const struct event *event)
{
	struct draft_record record = record_begin(&encoder->records, RECORD_THREAD);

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
	struct draft_record record;

	if (!encoder->events++)
		encoder->first_ts = encoder->last_ts = ts;
	put_varint(&encoder->times, ts - encoder->last_ts);
	encoder->last_ts = ts;

	if (event->pid != encoder->pid || event->tid != encoder->tid)
		put_thread(encoder, event);
	record = record_begin(&encoder->records, RECORD_FIRST_EVENT + event->kind);
	record_put(&record, event->stack);
	put_fields(&record, event_types[event->kind].fields, event);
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
	struct draft_record record = record_begin(out, RECORD_FUNCTION);

	record_put_text(&record, function->name);
	record_put_text(&record, function->module);
	record_put_text(&record, function->file);
	record_put(&record, function->line);
	record_put(&record, function->kind);
	record_put(&record, function->origin);
	record_put(&record, function->coroutine);
	record_end(&record);
}

void encode__stack(struct strbuf *out, struct stack stack)
{
	struct draft_record record = record_begin(out, RECORD_STACK);

	record_put(&record, stack.len);
	for (size_t i = 0; i < stack.len; i++) {
		record_put(&record, stack.frames[i].function);
		record_put(&record, stack.frames[i].line);
	}
	/* With its zeroes, so that a reader can hold the count against the size. */
	record.end = out->len;
	record_end(&record);
}

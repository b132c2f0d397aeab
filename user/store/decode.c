// SPDX-License-Identifier: MIT
#include "store/decode.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"
#include "store/schema.h"

/* A few compressed bytes can stand for many names, so the file's size is no bound. */
#define MAX_NAMES_COST (UINT64_C(2) << 30)
#define COST_PER_NAME  256

static inline u64 get_varint(struct reader *reader)
{
	if (reader__left(reader) && *reader->at < 0x80)
		return *reader->at++;
	return reader__varint(reader);
}

/* A field that the record ends before is zero. */
static inline u64 get_field(struct reader *body, u64 max)
{
	u64 value = reader__left(body) ? get_varint(body) : 0;

	if (value <= max)
		return value;
	body->failed = true;
	return 0;
}

static struct word_list get_words(struct reader *body)
{
	u32 size = get_field(body, UINT32_MAX);
	const char *data = size ? reader__bytes(body, size) : NULL;

	if (data && !data[size - 1] && text__is_utf8(data, size))
		return (struct word_list){ data, size };
	body->failed |= size != 0;
	return (struct word_list){};
}

/* `table` has the catalog's number for each of the file's. Number 0 is never stored. */
static inline u32 get_ref(struct reader *body, const u32 *table, size_t count)
{
	u32 ref = get_field(body, count);

	return ref ? table[ref - 1] : 0;
}

static inline function_ref get_function(struct reader *body, const struct name_table *names)
{
	return names ? get_ref(body, names->functions.items, names->functions.len)
		     : get_field(body, UINT32_MAX);
}

static inline stack_ref get_stack(struct reader *body, const struct name_table *names)
{
	return names ? get_ref(body, names->stacks.items, names->stacks.len)
		     : get_field(body, UINT32_MAX);
}

static inline u32 get_enum(struct reader *body, u32 limit, u32 fallback)
{
	u64 value = get_field(body, UINT64_MAX);

	return value < limit ? value : fallback;
}

static inline u32 get_small(struct reader *body, const struct field *field, u32 max)
{
	return field->limit ? get_enum(body, field->limit, field->fallback) : get_field(body, max);
}

static struct list get_list(struct decoder *decoder, struct reader *body,
			    const struct field *field);

/* It takes `body` by value and returns the rest, so that its caller can keep that in registers. */
static __attribute__((noinline)) struct reader
get_contents(struct decoder *decoder, struct reader body, const struct field *field, void *value)
{
	if (field->type == FIELD_LIST)
		*(struct list *)value = get_list(decoder, &body, field);
	else if (field->type == FIELD_WORDS)
		*(struct word_list *)value = get_words(&body);
	else
		*(const char **)value =
			get_words(&body).data ?: (field->type == FIELD_TEXT ? "" : NULL);
	return body;
}

static __always_inline void get_value(struct decoder *decoder, struct reader *body,
				      const struct field *field, void *value)
{
	u64 zigzag;

	switch (field->type) {
	case FIELD_BOOL:
		*(bool *)value = get_field(body, 1);
		break;
	case FIELD_U8:
		*(u8 *)value = get_small(body, field, UINT8_MAX);
		break;
	case FIELD_U32:
		*(u32 *)value = get_small(body, field, UINT32_MAX);
		break;
	case FIELD_U64:
		*(u64 *)value = get_field(body, UINT64_MAX);
		break;
	case FIELD_S64:
		zigzag = get_field(body, UINT64_MAX);
		*(u64 *)value = zigzag >> 1 ^ -(zigzag & 1);
		break;
	case FIELD_DEPTH:
		*(u32 *)value = get_field(body, SCHEMA_MAX_DEPTH);
		break;
	case FIELD_FUNCTION:
		*(function_ref *)value = get_function(body, decoder->names);
		break;
	case FIELD_STACK:
		*(stack_ref *)value = get_stack(body, decoder->names);
		break;
	default:
		*body = get_contents(decoder, *body, field, value);
	}
}

static struct list get_list(struct decoder *decoder, struct reader *body, const struct field *field)
{
	size_t len = get_field(body, reader__left(body));
	char *items;

	if (!len)
		return (struct list){};
	items = xcalloc(len, field->item_size);
	vec__push(&decoder->lists, items);
	for (size_t i = 0; i < len && !body->failed; i++) {
		struct reader item = reader__slice(body, get_varint(body));

		fields__for_each(field->fields, part)
			get_value(decoder, &item, part,
				  items + i * field->item_size + part->offset);
		body->failed |= item.failed;
	}
	return (struct list){ items, len };
}

static int malformed(void)
{
	return fail(-E_DAMAGED, "a record is malformed");
}

static void load_function(struct name_table *names, struct reader *body)
{
	struct function function = {};

	names->cost += reader__left(body);
	function.name = get_words(body).data;
	function.module = get_words(body).data;
	function.file = get_words(body).data;
	function.line = get_field(body, UINT32_MAX);
	function.kind = get_enum(body, NR_FRAME_KINDS, FRAME_NATIVE);
	function.origin = get_enum(body, NR_ORIGINS, ORIGIN_LIBRARY);
	function.coroutine = get_enum(body, 2, false);
	vec__push(&names->functions, catalog__add_function(names->catalog, &function));
}

static void load_stack(struct name_table *names, struct reader *body)
{
	scoped(vec__release) VEC(struct frame) frames = {};
	size_t len = get_field(body, reader__left(body) / 2);

	names->cost += len * sizeof(struct frame);
	while (frames.len < len) {
		function_ref function = get_function(body, names);

		vec__push(&frames, (struct frame){ function, get_field(body, UINT32_MAX) });
	}
	vec__push(&names->stacks, catalog__add_stack(names->catalog, frames.items, len));
}

int name_table__load(struct name_table *names, const struct chunk *chunk)
{
	struct reader records = reader__of(chunk->payload.data, chunk->payload.len);

	while (reader__left(&records)) {
		u64 type = get_varint(&records);
		struct reader body = reader__slice(&records, get_varint(&records));

		if (type == RECORD_FUNCTION)
			load_function(names, &body);
		else if (type == RECORD_STACK)
			load_stack(names, &body);
		if (body.failed)
			return malformed();
		names->cost += COST_PER_NAME;
		if (names->cost > MAX_NAMES_COST)
			return fail(-EFBIG, "its names and stacks need more than %u GiB of memory",
				    (unsigned int)(MAX_NAMES_COST >> 30));
	}
	return 0;
}

void name_table__free(struct name_table *names)
{
	vec__free(&names->functions);
	vec__free(&names->stacks);
}

struct decoder decoder__of(const struct chunk *chunk, const struct name_table *names)
{
	struct reader payload = reader__of(chunk->payload.data, chunk->payload.len);
	struct reader times = reader__slice(&payload, get_varint(&payload));

	return (struct decoder){ .names = names,
				 .times = times,
				 .records = payload,
				 .ts = chunk->header.first_ts,
				 .last_ts = chunk->header.last_ts };
}

void decoder__free(struct decoder *decoder)
{
	vec__free_all(&decoder->lists);
}

static inline bool advance_time(struct decoder *decoder)
{
	u64 step = get_varint(&decoder->times);

	return !__builtin_add_overflow(decoder->ts, step, &decoder->ts) &&
	       decoder->ts <= decoder->last_ts && !decoder->times.failed;
}

static inline void get_event(struct decoder *decoder, enum event_kind kind, struct reader *body,
			     struct event *event)
{
	const struct field *field = event_types[kind].fields;

	*event = decoder->blank;
	event->kind = kind;
	event->ts = decoder->ts;
	event->pid = decoder->pid;
	event->tid = decoder->tid;
	event->stack = get_stack(body, decoder->names);
	for (; field->type && reader__left(body); field++)
		get_value(decoder, body, field, (char *)event + field->offset);
	/* Missing fields are right as zeroes, except for plain text. Calls, the bulk, have none. */
	for (; kind != EVENT_CALL && kind != EVENT_RETURN && field->type; field++)
		if (field->type == FIELD_TEXT)
			*(const char **)((char *)event + field->offset) = "";
}

int decoder__next(struct decoder *decoder, struct event *event)
{
	while (reader__left(&decoder->records)) {
		u64 type = get_varint(&decoder->records);
		struct reader body =
			reader__slice(&decoder->records, get_varint(&decoder->records));

		if (type == RECORD_THREAD) {
			decoder->pid = get_field(&body, UINT32_MAX);
			decoder->tid = get_field(&body, UINT32_MAX);
		}
		if (body.failed || (type >= RECORD_FIRST_EVENT && !advance_time(decoder)))
			return malformed();
		decoder->unknown += type >= RECORD_FIRST_EVENT + NR_EVENT_KINDS;
		if (type < RECORD_FIRST_EVENT || type >= RECORD_FIRST_EVENT + NR_EVENT_KINDS)
			continue;

		get_event(decoder, type - RECORD_FIRST_EVENT, &body, event);
		return body.failed ? malformed() : 1;
	}
	return decoder->records.failed ? malformed() : 0;
}

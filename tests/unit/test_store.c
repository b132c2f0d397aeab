// SPDX-License-Identifier: MIT
/* Recordings: what is written is what is read, and what is wrong with a file is said. */
#include <sys/stat.h>

#include "base/clock.h"
#include "base/error.h"
#include "scratch.h"
#include "store/encode.h"
#include "store/recorder.h"
#include "store/recording.h"
#include "store/schema.h"

#define SAMPLE_V1 "tests/data/version1.data"

#define AT(time, kind_) .kind = EVENT_##kind_, .ts = 5000000000 + (time), .pid = 41200, .tid = 41200

/* What SAMPLE_V1 holds. Later additions to the format get a sample of their own. */
static const struct function functions_v1[] = {
	{ "main", "__main__", "/srv/app.py", 10, FRAME_PYTHON, ORIGIN_OWN, .coroutine = false },
	{ "json.l\xc3\xb6\nads", "json", "/lib/json.py", 299, FRAME_PYTHON, ORIGIN_IMPORT,
	  .coroutine = false },
	{ "sqlite3_step", "", "libsqlite3.so.0", 0, FRAME_NATIVE, ORIGIN_LIBRARY,
	  .coroutine = false },
};

static const struct frame frames_v1[] = { { 1, 12 }, { 2, 300 }, { 3, 0 } };

static const struct event events_v1[] = {
	{ .kind = EVENT_START,
	  .ts = 5000000000,
	  .start = { "db1", "6.1.0", "pybpftrace record -e all app.py", 1700000000123456789,
		     CALLS_EXACT, 99, 31 } },
	{ AT(1, PROCESS), .process = { 7, "python3 app.py", "/usr/bin/python3.11", "/app.slice",
				       "3.11.2", "opcodes", NULL } },
	{ AT(1, NAME), .name = { NAME_THREAD, "MainThread" } },
	{ AT(10, CALL), .call = { .stack_id = 1, .function = 1, .flags = CALL_CONTEXT } },
	{ AT(500, CALL), .call = { 1, 1, 2, CALL_RESUME, .duration_ns = 300 } },
	{ AT(600, SCHED_OUT), .sched = { 3, WAIT_DISK } },
	{ AT(9600, SCHED_IN), .stack = 1, .sched = { 2, WAIT_DISK, 41201, 9000, 150 } },
	{ AT(9700, SYSCALL), .stack = 2, .syscall = { "openat", "/etc/hosts", -2, 9150 } },
	{ AT(9800, SAMPLE), .stack = 2, .sample = { 10101010, true } },
	{ AT(9900, GIL_WAIT), .stack = 1, .gil = { 90, 41201, 2 } },
	{ AT(10000, GC), .stack = 1, .gc = { 80, 2, -1 } },
	{ AT(10100, IMPORT), .stack = 1, .import = { "yaml", 1, 70, 30, true } },
	{ AT(10200, EXCEPTION), .stack = 1, .exception = { "KeyError" } },
	{ AT(10300, RETURN), .call = { .stack_id = 1, .depth = 1, .how = HOW_EXCEPTION } },
	{ AT(10400, FORK), .fork = { 41207, 41207 } },
	{ .kind = EVENT_EXEC, 41207, 41207, 0, 5000010500, .exec = { { "sh\0-c\0\0", 7 } } },
	{ .kind = EVENT_PROCESS,
	  41207,
	  41207,
	  0,
	  5000010500,
	  .process = { 41200, "sh -c", .reason = "not Python" } },
	{ .kind = EVENT_EXIT, 41207, 41207, 0, 5000010600, .exit = { 3, 0, true } },
	{ AT(10700, LOST), .loss = { 12, "the buffer was full" } },
	{ AT(20000, GAP), .gap = { 5000, "over the budget" } },
	{ AT(20100, NOTE), .loss = { 2, "a name could not be read" } },
	{ AT(20200, CRASH), .stack = 2, .crash = { 11, 0xffff800000000008, true } },
	{ AT(20300, EXIT), .exit = { 0, 11, true } },
	{ .kind = EVENT_END, .ts = 5000020400 },
};

/* Keeps what a recording gives. */
struct readback {
	struct sink sink;
	struct catalog *catalog;
	VEC(struct event *) events;
	struct recording_state state;
};

static int keep_event(struct sink *sink, const struct event *event)
{
	vec__push(&container_of(sink, struct readback, sink)->events, event__copy(event));
	return 0;
}

static void readback__free(struct readback *back)
{
	vec__for_each(&back->events, event)
		free(*event);
	vec__free(&back->events);
	catalog__free(back->catalog);
}

static int read_window(const char *path, u64 from_ns, u64 to_ns, struct readback *back)
{
	struct recording_opts opts = { .range = { .from_ns = from_ns, .to_ns = to_ns } };
	cleanup(recording__free) struct recording *recording = NULL;
	int result;

	*back = (struct readback){ .sink.push = keep_event, .catalog = catalog__new() };
	result = recording__open(path, &opts, back->catalog, &recording);
	if (result)
		return result;
	while ((result = recording__read(recording, &back->sink)) > 0)
		;
	back->state = recording__state(recording);
	return result;
}

static int read_back(const char *path, struct readback *back)
{
	return read_window(path, 0, 0, back);
}

struct writing {
	struct catalog *catalog;
	struct sink *sink;
	int fd;
};

static struct writing writing__begin(const char *path)
{
	struct writing writing = { catalog__new(), NULL, creat(path, 0600) };

	for (size_t i = 0; i < ARRAY_SIZE(functions_v1); i++)
		catalog__add_function(writing.catalog, &functions_v1[i]);
	catalog__add_stack(writing.catalog, frames_v1, 2);
	catalog__add_stack(writing.catalog, frames_v1, 3);
	writing.sink = recorder__new(writing.catalog, writing.fd, false);
	return writing;
}

static void writing__end(struct writing *writing)
{
	sink__free(writing->sink);
	catalog__free(writing->catalog);
	close(writing->fd);
}

/* In several chunks. */
static void write_v1(const char *path)
{
	scoped(writing__end) struct writing writing = writing__begin(path);

	for (size_t i = 0; i < ARRAY_SIZE(events_v1); i++) {
		assert_int_equal(sink__push(writing.sink, &events_v1[i]), 0);
		if (i % 10 == 4)
			assert_int_equal(sink__flush(writing.sink, events_v1[i].ts + NS_PER_SEC),
					 0);
	}
}

static void assert_same_fields(const struct field *fields, const void *actual, const void *expected)
{
	fields__for_each(fields, field) {
		const char *text, *wanted;

		if (field->type < FIELD_TEXT) {
			assert_int_equal(field__number(field, actual),
					 field__number(field, expected));
			continue;
		}
		text = field__value(field, actual, const char *);
		wanted = field__value(field, expected, const char *);
		assert_int_equal(!text, !wanted);
		if (!text || !wanted)
			continue;
		if (field->type == FIELD_LIST) {
			size_t len = field__value(field, expected, struct list).len;

			assert_int_equal(field__value(field, actual, struct list).len, len);
			for (size_t at = 0; at < len * field->item_size; at += field->item_size)
				assert_same_fields(field->fields, text + at, wanted + at);
		} else if (field->type == FIELD_WORDS) {
			size_t size = field__value(field, expected, struct word_list).size;

			assert_int_equal(field__value(field, actual, struct word_list).size, size);
			assert_memory_equal(text, wanted, size);
		} else {
			assert_string_equal(text, wanted);
		}
	}
}

static void assert_same_event(const struct event *actual, const struct event *expected)
{
	assert_int_equal(actual->kind, expected->kind);
	assert_int_equal(actual->pid, expected->pid);
	assert_int_equal(actual->tid, expected->tid);
	assert_int_equal(actual->stack, expected->stack);
	assert_int_equal(actual->ts, expected->ts);
	assert_same_fields(event_types[actual->kind].fields, actual, expected);
}

static void assert_holds_v1(const char *path)
{
	scoped(readback__free) struct readback back;

	assert_int_equal(read_back(path, &back), 0);
	assert_false(back.state.cut_short);
	assert_int_equal(back.events.len, ARRAY_SIZE(events_v1));
	for (size_t i = 0; i < back.events.len; i++)
		assert_same_event(back.events.items[i], &events_v1[i]);
	for (size_t i = 0; i < ARRAY_SIZE(functions_v1); i++)
		assert_int_equal(catalog__add_function(back.catalog, &functions_v1[i]), i + 1);
	assert_int_equal(catalog__function_count(back.catalog), ARRAY_SIZE(functions_v1) + 1);
	assert_int_equal(catalog__stack(back.catalog, 2).len, 3);
	assert_memory_equal(catalog__stack(back.catalog, 2).frames, frames_v1, sizeof(frames_v1));
}

static void version_1_stays_readable(void **state)
{
	assert_holds_v1(SAMPLE_V1);
}

static void every_event_comes_back(void **state)
{
	write_v1("a");
	assert_holds_v1("a");
}

static size_t size_of_field(const struct field *field)
{
	static const u8 sizes[] = {
		[FIELD_BOOL] = 1, [FIELD_U8] = 1,	    [FIELD_U32] = 4,	  [FIELD_U64] = 8,
		[FIELD_S64] = 8,  [FIELD_DEPTH] = 4,	    [FIELD_FUNCTION] = 4, [FIELD_STACK] = 4,
		[FIELD_TEXT] = 8, [FIELD_TEXT_OR_NULL] = 8, [FIELD_WORDS] = 12,	  [FIELD_LIST] = 16,
	};

	return sizes[field->type];
}

/* The padding of a static object is zero, so a byte that is not belongs to a member. */
static void rows_forget_no_member(void **state)
{
	for (int kind = 0; kind < NR_EVENT_KINDS; kind++)
		assert_true(event_types[kind].name && event_types[kind].fields);
	for (size_t i = 0; i < ARRAY_SIZE(events_v1); i++) {
		u8 bytes[sizeof(struct event)];

		memcpy(bytes, &events_v1[i], sizeof(bytes));
		fields__for_each(event_types[events_v1[i].kind].fields, field)
			memset(bytes + field->offset, 0, size_of_field(field));
		for (size_t at = offsetof(struct event, start); at < sizeof(bytes); at++)
			assert_int_equal(bytes[at], 0);
	}
}

static off_t size_of(const char *path)
{
	struct stat status;

	assert_int_equal(stat(path, &status), 0);
	return status.st_size;
}

/* Whatever it gave must be the true beginning, and closed. */
static void assert_true_prefix(const struct readback *back)
{
	for (size_t i = 0; i + 1 < back->events.len; i++)
		assert_same_event(back->events.items[i], &events_v1[i]);
	if (back->events.len)
		assert_int_equal((*vec__last(&back->events))->kind, EVENT_END);
}

static void cut_at_any_byte(void **state)
{
	size_t most = 0;

	write_v1("a");
	for (off_t size = size_of("a") - 1; size > 0; size--) {
		scoped(readback__free) struct readback back = {};
		int err = truncate("a", size) ?: read_back("a", &back);

		assert_true_prefix(&back);
		assert_int_equal(err, back.events.len ? 0 : -E_CUT_SHORT);
		assert_int_equal(back.state.cut_short, !err);
		most = MAX(most, back.events.len);
	}
	assert_int_equal(most, 15 + 1);
}

static void flip(const char *path, off_t at)
{
	cleanup(close) int fd = open(path, O_RDWR);
	u8 byte;

	assert_int_equal(pread(fd, &byte, 1, at), 1);
	byte = ~byte;
	assert_int_equal(pwrite(fd, &byte, 1, at), 1);
}

static void damage_at_any_byte(void **state)
{
	write_v1("a");
	for (off_t at = 0; at < size_of("a"); at++) {
		scoped(readback__free) struct readback back = {};

		flip("a", at);
		assert_int_equal(read_back("a", &back), at < 8 ? -E_FOREIGN : -E_DAMAGED);
		assert_non_null(strstr(error__message(), at < 8 ? "not a pybpftrace" : "damaged"));
		assert_true_prefix(&back);
		flip("a", at);
	}
}

/* A file of one chunk, whose records follow an EVENT_START and are a nanosecond apart. */
static void write_records(const char *path, const void *records, size_t size)
{
	struct chunk later = { .header.kind = 77 };
	struct chunk chunk = { .header = { .kind = CHUNK_EVENTS, .last_ts = 9 } };
	struct chunk_writer writer = { .fd = creat(path, 0600) };

	strbuf__put(&chunk.payload, "\5\1\1\1\1\1\20\0", 8);
	strbuf__put(&chunk.payload, records, size);
	strbuf__puts(&later.payload, "of a later version");
	assert_int_equal(chunk_writer__put(&writer, &later), 0);
	assert_int_equal(chunk_writer__put(&writer, &chunk), 0);
	close(writer.fd);
	chunk_writer__free(&writer);
	strbuf__free(&chunk.payload);
	strbuf__free(&later.payload);
}

static void additions_are_skipped(void **state)
{
	/* clang-format off */
	static const u8 records[] = {
		9, 2, 1, 1,
		120, 3, 1, 2, 3,
		RECORD_FIRST_EVENT + EVENT_SCHED_OUT, 5, 0, 4, 100, 8, 8,
		RECORD_FIRST_EVENT + EVENT_END, 0,
	};
	/* clang-format on */
	scoped(readback__free) struct readback back = {};

	write_records("a", records, sizeof(records));
	assert_int_equal(read_back("a", &back), 0);
	assert_int_equal(back.state.unknown, 1);
	assert_int_equal(back.events.len, 3);
	assert_string_equal(back.events.items[0]->start.host, "");
	assert_int_equal(back.events.items[1]->ts, 3);
	assert_int_equal(back.events.items[1]->sched.cpu, 4);
	assert_int_equal(back.events.items[1]->sched.reason, WAIT_OTHER);
}

static void bad_records_are_damage(void **state)
{
	static const u8 records[][12] = {
		{ RECORD_FIRST_EVENT + EVENT_TIMED_CALL, 8, 0, 0, 0, 0, 0, 0, 99,
		  0 }, /* items missing */
		{ RECORD_FIRST_EVENT + EVENT_TIMED_CALL, 10, 0, 0, 0, 0, 0, 0, 1, 2, 0,
		  9 },						    /* bad item */
		{ RECORD_FIRST_EVENT + EVENT_CALL, 4, 0, 1, 0, 9 }, /* no such function */
		{ RECORD_FIRST_EVENT + EVENT_SAMPLE, 1, 9 },	    /* no such stack */
		{ RECORD_FIRST_EVENT + EVENT_CALL, 6, 0, 1, 255, 255, 255, 1 }, /* too deep */
		{ RECORD_FIRST_EVENT + EVENT_EXCEPTION, 4, 0, 2, 'a', 'b' },	/* no NUL */
		{ RECORD_FIRST_EVENT + EVENT_EXCEPTION, 4, 0, 2, 0xff, 0 },	/* not UTF-8 */
		{ RECORD_FIRST_EVENT + EVENT_EXCEPTION, 100 },			/* past the end */
		{ RECORD_FIRST_EVENT + EVENT_START, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(records); i++) {
		scoped(readback__free) struct readback back = {};

		write_records("a", records[i], MIN(records[i][1] + 2U, sizeof(records[i])));
		assert_int_equal(read_back("a", &back), -E_DAMAGED);
		assert_int_equal(back.events.len, 2);
	}
}

static void push_call(struct writing *writing, enum event_kind kind, u32 depth, u64 ts)
{
	struct event event = { kind, 1, 1, .ts = ts, .call = { 1, depth, 1 + depth % 3 } };

	assert_int_equal(sink__push(writing->sink, &event), 0);
}

#define ROUNDS	       10
#define CALLS_IN_ROUND 20000

/* Each round lasts a second, is one level deeper than the last, and ends only with the file. */
static void write_rounds(const char *path)
{
	scoped(writing__end) struct writing writing = writing__begin(path);
	struct event edge = { .kind = EVENT_START };
	unsigned int seed = 1;

	assert_int_equal(sink__push(writing.sink, &edge), 0);
	assert_int_equal(sink__flush(writing.sink, 0), 0);
	for (u32 round = 0; round < ROUNDS; round++) {
		u64 ts = round * NS_PER_SEC;

		push_call(&writing, EVENT_CALL, round, ts);
		for (u32 i = 0; i < 2 * CALLS_IN_ROUND; i++)
			push_call(&writing, i & 2 ? EVENT_RETURN : EVENT_CALL,
				  round + 1 + ((i + 1) >> 1 & 1), ts += rand_r(&seed) % 20000);
		assert_int_equal(sink__flush(writing.sink, ts + NS_PER_SEC / 2), 0);
	}
	edge = (struct event){ .kind = EVENT_END, .ts = ROUNDS * NS_PER_SEC };
	assert_int_equal(sink__push(writing.sink, &edge), 0);
}

static void a_window_skips_but_keeps_open_calls(void **state)
{
	const size_t events = 2 + ROUNDS * (1 + 2 * CALLS_IN_ROUND);
	scoped(readback__free) struct readback back = {};
	size_t inside = 0;
	u32 depth = 0;

	write_rounds("a");
	assert_true((size_t)size_of("a") < 3 * events);
	assert_int_equal(read_window("a", 6 * NS_PER_SEC, 7 * NS_PER_SEC - 1, &back), 0);
	assert_int_equal(back.events.len + back.state.skipped, events);
	assert_true(back.events.len < events / 8);
	for (size_t i = 1; i + 1 < back.events.len; i++) {
		const struct event *event = back.events.items[i];

		assert_int_equal(event->call.depth, event->kind == EVENT_CALL ? depth++ : --depth);
		inside += event->ts / NS_PER_SEC == 6;
	}
	assert_int_equal(depth, ROUNDS);
	assert_int_equal(inside, 1 + 2 * CALLS_IN_ROUND);
}

static void lists_come_back(void **state)
{
	cleanup(free) char *text = xasprintf("%*d", 300, 1);
	const struct share shares[] = { { SHARE_WAITING, WAIT_DISK, 2, 900 }, {}, { .stack = 1 } };
	const struct call_value arguments[] = { { "a", text, 999, .kind = VALUE_STR },
						{ "b", "None", .kind = VALUE_NONE } };
	const struct event events[] = {
		events_v1[0],
		{ AT(1, TIMED_CALL), .stack = 1,
		  .timed_call = { 2,
				  HOW_YIELD,
				  true,
				  7,
				  999,
				  { shares, 3 },
				  { arguments, 2 },
				  { arguments, 1 } } },
		{ AT(1, CALL),
		  .call = { 5, .function = 1, .values = { arguments, 2 }, .call_id = 9 } },
		{ AT(1, RETURN), .call = { 5, .values = { arguments, 1 } } },
		{ AT(1, EXCEPTION), .exception = { "KeyError", text, 1, true } },
		{ AT(2, TIMED_CALL), .timed_call = { 1, .arguments = { arguments, 1 } } },
		{ AT(3, MEMORY), .stack = 2, .memory = { -4096 } },
		{ AT(3, REUSE), .stack = 2, .reuse = { 8192, 1, 77 } },
		{ AT(3, GROWTH), .stack = 1, .growth = { 90, "str", text, 3, true } },
		{ AT(3, GROWTH), .growth.bytes = 4096 },
		{ AT(4, REQUEST) },
		{ AT(5, END) },
	};
	scoped(readback__free) struct readback back = {};
	struct writing writing = writing__begin("a");

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		assert_int_equal(sink__push(writing.sink, &events[i]), 0);
	writing__end(&writing);
	assert_int_equal(read_back("a", &back), 0);
	assert_int_equal(back.events.len, ARRAY_SIZE(events));
	for (size_t i = 0; i < back.events.len; i++)
		assert_same_event(back.events.items[i], &events[i]);
}

static void long_names_come_back(void **state)
{
	scoped(readback__free) struct readback back = {};
	struct writing writing = writing__begin("a");
	cleanup(free) char *name = xasprintf("%*d", 2000000, 1);

	catalog__add_function(writing.catalog, &(struct function){ .name = name });
	assert_int_equal(sink__push(writing.sink, &events_v1[0]), 0);
	assert_int_equal(sink__push(writing.sink, &(struct event){ .kind = EVENT_END }), 0);
	writing__end(&writing);
	assert_int_equal(read_back("a", &back), 0);
	assert_true(!strcmp(catalog__function(back.catalog, 4)->name, name));
}

static void stray_bytes_do_not_spoil_the_file(void **state)
{
	scoped(readback__free) struct readback back = {};
	struct writing writing = writing__begin("a");
	struct event start = { .kind = EVENT_START, .start.host = "caf\xe9" };

	assert_int_equal(sink__push(writing.sink, &start), 0);
	assert_int_equal(sink__push(writing.sink, &(struct event){ .kind = EVENT_END }), 0);
	writing__end(&writing);
	assert_int_equal(read_back("a", &back), 0);
	assert_string_equal(back.events.len ? back.events.items[0]->start.host : "", "caf\\xe9");
}

static void a_failed_write_is_reported(void **state)
{
	scoped(writing__end) struct writing writing = writing__begin("/dev/full");

	assert_int_equal(sink__push(writing.sink, &events_v1[0]), 0);
	assert_int_equal(sink__push(writing.sink, &(struct event){ .kind = EVENT_END }), -ENOSPC);
}

int main(void)
{
	/* The first reads from the source tree, which the others leave. */
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(version_1_stays_readable),
		cmocka_unit_test(rows_forget_no_member),
		scratch__test(every_event_comes_back),
		scratch__test(cut_at_any_byte),
		scratch__test(damage_at_any_byte),
		scratch__test(additions_are_skipped),
		scratch__test(bad_records_are_damage),
		scratch__test(a_window_skips_but_keeps_open_calls),
		scratch__test(lists_come_back),
		scratch__test(long_names_come_back),
		scratch__test(stray_bytes_do_not_spoil_the_file),
		scratch__test(a_failed_write_is_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

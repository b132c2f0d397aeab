// SPDX-License-Identifier: MIT
/* The decoders, given records as the BPF programs write them. Nothing is loaded into the kernel. */
#include <signal.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "capture/dispatch.h"
#include "decode/parts.h"
#include "records/calls.h"
#include "records/crash.h"
#include "records/gil.h"
#include "records/label.h"
#include "records/lifecycle.h"
#include "records/sched.h"
#include "records/span.h"
#include "records/syscall.h"
#include "scratch.h"

/* Above any pid, so that /proc has nothing to add. */
enum {
	PID = 5000000,
	MAIN = PID,
	WORKER,
	THIRD,
};

#define HEAD(kind, tid, ts, ...) .head = { ts, { PID, tid, 1 }, RECORD_##kind, __VA_ARGS__ }

#define FEED(type, ...) feed(&(struct type){ __VA_ARGS__ }.head, sizeof(struct type))

static struct capture_opts opts;
static struct programs programs;
static struct stream stream;
static struct dispatch dispatch;
static VEC(struct event *) events;

static int keep(struct sink *sink, const struct event *event)
{
	vec__push(&events, event__copy(event));
	return 0;
}

static void begin(struct capture_opts wanted)
{
	static struct sink sink = { .push = keep };

	opts = wanted;
	programs = (struct programs){};
	stream =
		(struct stream){ catalog__new(), &sink, .natives.lock = PTHREAD_MUTEX_INITIALIZER };
	assert_int_equal(programs__open(&programs), 0);
	dispatch__init(&dispatch, &opts, &programs, &stream);
}

static int end(void **state)
{
	dispatch__free(&dispatch);
	parts__free(&stream);
	catalog__free(stream.catalog);
	programs__free(&programs);
	vec__for_each(&events, event)
		free(*event);
	vec__free(&events);
	return 0;
}

static void feed(const struct record *record, size_t size)
{
	assert_int_equal(dispatch__record(&dispatch, record, size), 0);
}

static void feed_text(u32 function, enum text_part part, const char *text, size_t size)
{
	struct text_record piece = { HEAD(TEXT, MAIN, 1, .detail = size), function, .part = part };

	memcpy(piece.data, text, size);
	feed(&piece.head, sizeof(piece));
}

static void feed_function(u32 function, const char *name)
{
	feed_text(function, TEXT_MODULE, "shop", 4);
	feed_text(function, TEXT_NAME, name, strlen(name));
	feed_text(function, TEXT_FILE, "/srv/shop.py", 12);
	FEED(function_record, HEAD(FUNCTION, MAIN, 1), .function = function,
	     .first_line = function);
}

static void feed_stack(u32 tid, u32 function)
{
	FEED(frames_record, HEAD(FRAMES, tid, 1, STACK_IN_TASK, FRAMES_FIRST), 1,
	     { { function, 0 } });
}

static void feed_label(enum label_form form, const char *bytes, size_t size)
{
	cleanup(free) struct label_record *label = xcalloc(1, sizeof(*label) + size);

	*label = (struct label_record){ HEAD(LABEL, MAIN, 1, .detail = form), size };
	memcpy(label->bytes, bytes, size);
	feed(&label->head, sizeof(*label) + size);
}

/* The event of that kind and index among those. */
static const struct event *find(enum event_kind kind, size_t index)
{
	vec__for_each(&events, event)
		if ((*event)->kind == kind && !index--)
			return *event;
	return NULL;
}

static const char *name_of(function_ref function)
{
	return catalog__function(stream.catalog, function)->name;
}

static const char *innermost(stack_ref ref)
{
	struct stack stack = catalog__stack(stream.catalog, ref);

	return stack.len ? name_of(stack.frames[stack.len - 1].function) : "";
}

static void only_the_chosen_programs_are_picked(void **state)
{
	begin((struct capture_opts){ .call_mode = CALLS_NONE, .extra_events = EXTRA_GIL });
	assert_non_null(programs__get(&programs, on_gil_futex));
	assert_null(programs__get(&programs, on_syscall));
	assert_null(programs__get(&programs, on_call_site));
}

static void a_late_call_keeps_its_start(void **state)
{
	begin((struct capture_opts){ .call_mode = CALLS_EXACT });
	feed_function(1, "price");
	FEED(call_record, HEAD(CALL, MAIN, 900), MAIN, 1, .held_ns = 400);
	FEED(call_record, HEAD(RETURN, MAIN, 1000), MAIN, .flags = END_EXCEPTION);
	assert_string_equal(name_of(find(EVENT_CALL, 0)->call.function), "shop.price");
	assert_int_equal(call__start_ns(find(EVENT_CALL, 0)), 500);
	assert_int_equal(find(EVENT_RETURN, 0)->call.how, HOW_EXCEPTION);
}

static void a_system_call_has_its_path_and_stack(void **state)
{
	begin((struct capture_opts){ .call_mode = CALLS_NONE, .extra_events = EXTRA_SYSCALL });
	feed_function(1, "load");
	feed_label(LABEL_DELETED, "a.db\0srv", 9);
	feed_stack(MAIN, 1);
	FEED(syscall_record, HEAD(SYSCALL, MAIN, 50, STACK_IN_TASK, true), .duration_ns = 20,
	     .result = 7, .number = SYS_read);
	FEED(syscall_record, HEAD(SYSCALL, MAIN, 60), .number = 511);
	assert_string_equal(find(EVENT_SYSCALL, 0)->syscall.name, "read");
	assert_string_equal(find(EVENT_SYSCALL, 0)->syscall.path, "/srv/a.db (deleted)");
	assert_string_equal(innermost(find(EVENT_SYSCALL, 0)->stack), "shop.load");
	assert_string_equal(find(EVENT_SYSCALL, 1)->syscall.name, "syscall_511");
	assert_null(find(EVENT_SYSCALL, 1)->syscall.path);
}

static void the_longest_holder_of_the_gil_is_blamed(void **state)
{
	begin((struct capture_opts){ .call_mode = CALLS_NONE, .extra_events = EXTRA_GIL });
	feed_function(1, "crunch");
	FEED(gil_record, HEAD(GIL_WANTED, MAIN, 100), .gil = 64);
	feed_stack(WORKER, 1);
	FEED(gil_record, HEAD(GIL_RELEASED, WORKER, 900, STACK_IN_TASK), .gil = 64);
	FEED(gil_record, HEAD(GIL_RELEASED, THIRD, 1000), .gil = 64);
	FEED(gil_record, HEAD(GIL_TAKEN, MAIN, 1100), 64, 1000);
	assert_int_equal(find(EVENT_GIL_WAIT, 0)->gil.holder_tid, WORKER);
	assert_string_equal(innermost(find(EVENT_GIL_WAIT, 0)->gil.holder_stack), "shop.crunch");
}

static void a_loss_or_an_exit_ends_what_was_kept_for_a_thread(void **state)
{
	begin((struct capture_opts){ .call_mode = CALLS_NONE, .extra_events = EXTRA_GIL });
	FEED(gil_record, HEAD(GIL_WANTED, MAIN, 100), .gil = 64);
	FEED(gil_record, HEAD(GIL_WANTED, WORKER, 100), .gil = 64);
	FEED(lost_record, HEAD(LOST, MAIN, 200), 3);
	FEED(exit_record, HEAD(EXIT, WORKER, 300), .wait_status = SIGKILL);
	FEED(gil_record, HEAD(GIL_TAKEN, MAIN, 400), 64, 10);
	FEED(gil_record, HEAD(GIL_TAKEN, WORKER, 400), 64, 10);
	assert_int_equal(find(EVENT_LOST, 0)->loss.count, 3);
	assert_int_equal(find(EVENT_EXIT, 0)->exit.signal, SIGKILL);
	assert_null(find(EVENT_GIL_WAIT, 0));
}

static void imports_nest_and_own_their_compiling(void **state)
{
	begin((struct capture_opts){ .call_mode = CALLS_NONE, .extra_events = EXTRA_IMPORT });
	feed_label(LABEL_LATIN1, "outer", 5);
	FEED(span_record, HEAD(SPAN_BEGIN, MAIN, 100, .detail = SPAN_IMPORT), .stack_pointer = 48);
	feed_label(LABEL_LATIN1, "caf\xe9", 4);
	FEED(span_record, HEAD(SPAN_BEGIN, MAIN, 200, .detail = SPAN_IMPORT), .stack_pointer = 32);
	FEED(span_record, HEAD(SPAN_BEGIN, MAIN, 210, .detail = SPAN_COMPILE), .stack_pointer = 16);
	FEED(span_record, HEAD(SPAN_END, MAIN, 240, .detail = SPAN_COMPILE), .stack_pointer = 16);
	FEED(span_record, HEAD(SPAN_END, MAIN, 300, .detail = SPAN_IMPORT), 32, 0);
	FEED(span_record, HEAD(SPAN_END, MAIN, 500, .detail = SPAN_IMPORT), 48, 1);
	assert_string_equal(find(EVENT_IMPORT, 0)->import.module, "café");
	assert_int_equal(find(EVENT_IMPORT, 0)->import.depth, 1);
	assert_int_equal(find(EVENT_IMPORT, 0)->import.compile_ns, 30);
	assert_true(find(EVENT_IMPORT, 0)->import.failed);
	assert_int_equal(find(EVENT_IMPORT, 1)->import.duration_ns, 400);
	assert_int_equal(find(EVENT_IMPORT, 1)->import.compile_ns, 0);
}

static void a_long_sleep_is_sampled_in_parts(void **state)
{
	begin((struct capture_opts){ .call_mode = CALLS_SAMPLED, .sample_hz = 99, .idle = true });
	feed(&(struct record){ NS_PER_SEC, { PID, MAIN, 1 }, .kind = RECORD_IDLE },
	     sizeof(struct record));
	assert_int_equal(dispatch.owners[RECORD_IDLE]->source->tend(dispatch.owners[RECORD_IDLE],
								    3 * NS_PER_SEC),
			 0);
	feed(&(struct record){ 4 * NS_PER_SEC, { PID, MAIN, 1 }, .kind = RECORD_IDLE_OVER },
	     sizeof(struct record));
	assert_int_equal(find(EVENT_SAMPLE, 0)->sample.weight_ns, 2 * NS_PER_SEC);
	assert_int_equal(find(EVENT_SAMPLE, 1)->sample.weight_ns, NS_PER_SEC);
}

static void a_wait_has_its_reason_and_waker(void **state)
{
	begin((struct capture_opts){ .call_mode = CALLS_NONE });
	FEED(sched_record, HEAD(SCHED_IN, MAIN, 900, .detail = 1), 800, 30, WORKER, OFF_LOCK);
	assert_int_equal(find(EVENT_SCHED_IN, 0)->sched.reason, WAIT_LOCK);
	assert_int_equal(find(EVENT_SCHED_IN, 0)->sched.waker_tid, WORKER);
	assert_int_equal(*event__duration(find(EVENT_SCHED_IN, 0)), 800);
}

static void an_exec_has_its_words(void **state)
{
	begin((struct capture_opts){ .call_mode = CALLS_NONE });
	feed_text(0, TEXT_ARGV, "sh\0-c", 6);
	FEED(exec_record, HEAD(EXEC, MAIN, 100), .old_image = 9);
	assert_int_equal(find(EVENT_EXEC, 0)->exec.argv.size, 6);
	assert_memory_equal(find(EVENT_EXEC, 0)->exec.argv.data, "sh\0-c", 6);
}

static void a_process_crashes_once(void **state)
{
	begin((struct capture_opts){ .call_mode = CALLS_NONE });
	feed_function(1, "poke");
	FEED(crash_record, HEAD(CRASH, MAIN, 100), .fatal = { .address = 8, .signal = SIGSEGV });
	FEED(crash_record, HEAD(CRASH, WORKER, 101), .fatal = { .signal = SIGBUS });
	assert_int_equal(find(EVENT_CRASH, 0)->crash.address, 8);
	assert_null(find(EVENT_CRASH, 1));
}

static void a_child_is_not_judged_before_its_parent(void **state)
{
	struct who child = { THIRD, THIRD, 2 };

	begin((struct capture_opts){});
	FEED(fork_record, HEAD(FORK, MAIN, 100), .child = child);
	FEED(exit_record, .head = { 200, child, RECORD_EXIT, .detail = true });
	assert_string_equal(find(EVENT_PROCESS, 0)->process.reason,
			    "it ended before it could be examined");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(only_the_chosen_programs_are_picked, end),
		cmocka_unit_test_teardown(a_late_call_keeps_its_start, end),
		cmocka_unit_test_teardown(a_system_call_has_its_path_and_stack, end),
		cmocka_unit_test_teardown(the_longest_holder_of_the_gil_is_blamed, end),
		cmocka_unit_test_teardown(a_loss_or_an_exit_ends_what_was_kept_for_a_thread, end),
		cmocka_unit_test_teardown(imports_nest_and_own_their_compiling, end),
		cmocka_unit_test_teardown(a_long_sleep_is_sampled_in_parts, end),
		cmocka_unit_test_teardown(a_wait_has_its_reason_and_waker, end),
		cmocka_unit_test_teardown(an_exec_has_its_words, end),
		cmocka_unit_test_teardown(a_process_crashes_once, end),
		cmocka_unit_test_teardown(a_child_is_not_judged_before_its_parent, end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

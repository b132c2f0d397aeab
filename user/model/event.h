/* SPDX-License-Identifier: MIT */
/*
 * The one stream that a capture produces and a recording stores. It opens with EVENT_START, closes
 * with EVENT_END, and never goes back in time. All that is known of a run is in it, also what was
 * lost and what was not traced.
 *
 * Something that lasts is one event at its end, with its duration; only calls have two.
 * Strings are valid UTF-8, and NULL where they do not apply. They and lists live only until the
 * sink returns.
 */
#pragma once

#include "evidence.h"
#include "model/field.h"
#include "model/placement.h"
#include "model/values/value.h"

/* Recordings hold the values of every enum in this file: add at the end. */
enum event_kind {
	EVENT_START,
	EVENT_END,
	EVENT_CALL,
	EVENT_RETURN,
	EVENT_SCHED_OUT,
	EVENT_SCHED_IN,
	EVENT_FORK,
	EVENT_EXEC,
	EVENT_EXIT,
	EVENT_PROCESS,
	EVENT_NAME,
	EVENT_LOST,
	EVENT_GAP,
	EVENT_NOTE,
	EVENT_SAMPLE,
	EVENT_SYSCALL,
	EVENT_GIL_WAIT,
	EVENT_GC,
	EVENT_IMPORT,
	EVENT_EXCEPTION,
	EVENT_CRASH,
	EVENT_STALL,
	EVENT_TIMED_CALL,
	EVENT_MEMORY,
	EVENT_REQUEST, /* the user asked for the results so far */
	EVENT_EVIDENCE,
	EVENT_UNTIMED_CALLS,
	EVENT_REUSE,
	EVENT_GROWTH,
	NR_EVENT_KINDS,
};

/* In a capture of exact calls, the rate for a process whose calls cannot be probed. */
#define FALLBACK_SAMPLE_HZ 99
#define METHOD_SAMPLING	   "sampling"

/* How a capture looks at Python calls. */
enum call_mode {
	CALLS_EXACT,
	CALLS_SAMPLED,
	CALLS_NONE,
};

/* What -e adds, and after those what `watch` and `mem` do. */
enum extra_events {
	EXTRA_SYSCALL = 1 << 0,
	EXTRA_GIL = 1 << 1,
	EXTRA_GC = 1 << 2,
	EXTRA_IMPORT = 1 << 3,
	EXTRA_EXCEPTION = 1 << 4,
	EXTRA_STALL = 1 << 5,
	EXTRA_TIMED_CALL = 1 << 6,
	EXTRA_MEMORY = 1 << 7,
	EXTRA_GROWTH = 1 << 8,
};

/* A word of -e. The list ends with an empty one. */
struct event_choice {
	const char *name;
	u32 events;
};

extern const struct event_choice event_choices[];

enum call_flags {
	CALL_RESUME = 1 << 0,	  /* a generator or coroutine continues */
	CALL_CONTEXT = 1 << 1,	  /* found running: it is not counted and its start is not known */
	CALL_INHERITED = 1 << 2,  /* context that a forked child took over from its parent */
	CALL_BUSY = 1 << 3,	  /* context of a thread that was found at work, and not asleep */
	CALL_HAS_VALUES = 1 << 4, /* it, or its return */
	CALL_REJECTED = 1 << 5,	  /* by --if or --within; only on the way to the filter */
};

enum return_how {
	HOW_RETURN,
	HOW_YIELD,
	HOW_EXCEPTION,
	HOW_UNKNOWN, /* the end was not seen: the thread died in the call, or events are missing */
};

enum wait_reason {
	WAIT_OTHER,
	WAIT_PREEMPTED,
	WAIT_SLEEP,
	WAIT_DISK,
	WAIT_SOCKET, /* or a pipe, or polling for either */
	WAIT_LOCK,
	WAIT_GIL,
	WAIT_FAULT,
	WAIT_CHILD,
	NR_WAIT_REASONS,
};

enum name_owner {
	NAME_PROCESS,
	NAME_THREAD,
	NAME_TASK,
};

/* What a way of seeing calls costs, for the estimate of times without it. */
struct pricing {
	u32 tick_hz;	      /* 0 if no evidence is gathered */
	u32 call_ns;	      /* roughly; ticks overrule it */
	u32 residue_permille; /* of the time in probes, what the program loses to cold caches after
			       */
};

struct start_event {
	const char *host, *kernel;
	const char *command; /* the tracer's own command line */
	u64 unix_time_ns;    /* the wall clock at `ts` */
	u32 call_mode;
	u32 sample_hz;
	u32 extra_events;
	bool attached; /* to processes that were running already */
	u64 slow_ns;   /* a timed call is explained if it lasts this long */
	struct pricing pricing;
};

/*
 * A call or a return. A call stack is one stack of frames: a thread has one, and one more for each
 * greenlet or subinterpreter. Its number is unique in the stream; JSON calls it stack_id.
 *
 * A source gives a return its call stack, depth and `how`; the pairing stage fills in the rest.
 */
struct call_event {
	u32 stack_id;
	u32 depth; /* 0 for the outermost frame */
	function_ref function;
	u8 flags;
	u8 how;
	/*
	 * How long before `ts` the call began. On a call this is 0 unless the event was held back,
	 * by -t or a full buffer. It means nothing with CALL_CONTEXT.
	 */
	u64 duration_ns;
	/* In the return of a stretch that was resumed; 0 if the call's start was not seen. */
	u64 suspended_ns; /* before this stretch */
	u64 whole_ns;	  /* if it is the last: since the first one began */
	/* Of a return's duration; no source sets these. */
	u64 unseen_ns; /* the last part, when events were missing and the call may have been over */
	u64 off_cpu_ns; /* while its thread was not running */

	/* Of -A in a call, also in each later stretch of it; of -R in a return. */
	value_list values;
	u32 call_id; /* alike in the stretches of a generator that has values; else 0 */
};

struct sched_event {
	u32 cpu;
	u32 reason;
	/* The rest is for EVENT_SCHED_IN. */
	u32 waker_tid;	 /* 0 for an interrupt, or a task outside the tracer's namespace */
	u64 duration_ns; /* off the CPU */
	u64 runnable_ns; /* the last part of that: awake, but waiting for a CPU */
};

/* A new thread if child_pid is the event's own pid, else a new process. */
struct fork_event {
	u32 child_pid, child_tid;
};

struct exec_event {
	struct word_list argv;
};

struct exit_event {
	u32 status;
	u32 signal;	  /* 0 unless it was killed */
	bool last_thread; /* so the process is gone */
	bool unseen;	  /* it was only found gone, some time later, and the status is not known */
};

#define REASON_NOT_PYTHON "not a Python process"

/* A process was taken in, or has a new program. It is traced unless it has a `reason`. */
struct process_event {
	u32 parent_pid;
	const char *command, *executable, *cgroup;
	const char *version; /* NULL if it is not Python */
	const char *method;
	const char *reason;
	struct placement placement;
};

static inline bool process__is_sampled(const struct process_event *process)
{
	return process->method && !strcmp(process->method, METHOD_SAMPLING);
}

struct name_event {
	u32 owner;
	const char *name;
};

/* EVENT_LOST: so many events are missing here. EVENT_NOTE: so many times, something fell short. */
struct loss_event {
	u64 count;
	const char *cause;
};

/* The process's calls went unseen for this long, up to now. */
struct gap_event {
	u64 duration_ns;
	const char *cause;
};

struct sample_event {
	u64 weight_ns; /* the time that it stands for: one period, or one stay off the CPU */
	bool idle;
	u8 reason;	 /* if it is idle */
	bool collecting; /* garbage, if it is not */
};

struct syscall_event {
	const char *name;
	const char *path; /* file or peer */
	s64 result;
	u64 duration_ns;
	bool unfinished; /* the capture ended first, so there is no result */
};

struct gil_event {
	u64 duration_ns;
	u32 holder_tid;
	stack_ref holder_stack;
};

struct gc_event {
	u64 duration_ns;
	s64 generation, collected; /* -1 where the build does not tell */
};

struct import_event {
	const char *module;
	u32 depth; /* imports that are under way around this one */
	u64 duration_ns;
	u64 compile_ns; /* part of its own time */
	bool failed;
};

struct exception_event {
	const char *type, *message;
	stack_ref caught_in; /* one frame; none if that was C code or nobody, or is not known */
	bool unsettled;	     /* it had come so far, and might have gone on */
};

enum stall_cause {
	STALL_TASK,
	STALL_MANY, /* tasks or callbacks, none of which took most of the time */
	STALL_CALLBACK,
	STALL_THREAD, /* another had the GIL */
	STALL_GC,
	STALL_CPU, /* the loop's thread was ready, and got none */
};

/* The ends of a turn that lie beyond what was seen. */
enum stall_unseen {
	UNSEEN_START = 1 << 0,
	UNSEEN_END = 1 << 1,
};

/*
 * An event loop was kept from polling. The stack is where the cause spent most of the time, and so
 * the holder's if there is one.
 */
struct stall_event {
	u64 duration_ns;
	const char *task;
	u64 start_ns; /* a turn's stalls all come at its end; 0 in an old recording */
	u64 turn_ns;  /* the sum of those */
	function_ref function;
	u32 holder_tid;
	u8 cause;
	u8 unseen;
	u8 reason; /* for which the loop's thread was mostly waiting, if it was */
	bool waiting;
};

struct crash_event {
	u32 signal;
	u64 address;
	bool out_of_memory;
};

enum share_kind {
	SHARE_RUNNING,	  /* an estimate */
	SHARE_WAITING,	  /* off the CPU, for a `reason` */
	SHARE_SUSPENDED,  /* a coroutine or a greenlet let others run */
	SHARE_COLLECTING, /* garbage; an estimate */
};

/* A part of a call's time. */
struct share {
	enum share_kind kind;
	enum wait_reason reason;
	stack_ref stack;
	u64 duration_ns;
};

/* One whole call of a watched function. The event's stack ends in that function. */
struct timed_call_event {
	function_ref function;
	u8 how; /* HOW_UNKNOWN: it lasted at least so long */
	bool slow;
	u64 start_ns, duration_ns; /* its end may have been noticed only later, at `ts` */

	/* Only of a slow call, as are the callers in its stack. */
	LIST_OF(struct share) breakdown; /* longest first */

	value_list arguments, results;
};

/* About so many calls of a watched function have no EVENT_TIMED_CALL with a known end. */
struct untimed_calls_event {
	function_ref function;
	u64 count;
	bool withdrawn; /* it is watched no longer, since the user turns out to have meant another
			 */
};

/* The event's stack holds so many bytes more, or fewer. The thread is the one that caused that. */
struct memory_event {
	s64 bytes;
};

/* Memory that was charged to another stack turns out to be the event's. */
struct reuse_event {
	u64 bytes;
	stack_ref from;
	u64 since_ns;
};

/*
 * The event's stack allocated this during the trace, and it is still held. A whole list of these
 * comes ahead of each EVENT_REQUEST, and of EVENT_END.
 */
struct growth_event {
	u64 bytes;
	/* Of Python objects only. */
	const char *type, *holder;
	u64 count;
	bool stored; /* the stack only added them to the holder, as far as is known */
};

/* About the call that the thread is in; include/evidence.h explains it. */
struct evidence_event {
	u32 kind;
	u64 own_ns, probe_ns, wait_ns;
};

struct event {
	enum event_kind kind;
	u32 pid, tid;	 /* in the tracer's namespace; 0 where it concerns no one in particular */
	stack_ref stack; /* where it happened, if that was asked for */
	u64 ts;		 /* CLOCK_MONOTONIC */
	union {
		struct start_event start;
		struct call_event call;
		struct sched_event sched;
		struct fork_event fork;
		struct exec_event exec;
		struct exit_event exit;
		struct process_event process;
		struct name_event name;
		struct loss_event loss;
		struct gap_event gap;
		struct sample_event sample;
		struct syscall_event syscall;
		struct gil_event gil;
		struct gc_event gc;
		struct import_event import;
		struct exception_event exception;
		struct crash_event crash;
		struct stall_event stall;
		struct timed_call_event timed_call;
		struct untimed_calls_event untimed_calls;
		struct memory_event memory;
		struct reuse_event reuse;
		struct growth_event growth;
		struct evidence_event evidence;
	};
};

enum event_trait {
	TRAIT_LOCATED = 1 << 0, /* a finding at a place in the target, shown with that stack */
	TRAIT_FILTERED =
		1 << 1,	       /* selected by thread, stack and duration; no other depends on it */
	TRAIT_PYTHON = 1 << 2, /* the interpreter's doing */
	TRAIT_ALARMING = 1 << 3,   /* shown in red */
	TRAIT_META = 1 << 4,	   /* describes the capture, and is not counted as an event */
	TRAIT_TIMELESS = 1 << 5,   /* needed also from outside the window of -r */
	TRAIT_CUTS_CALLS = 1 << 6, /* acts on the calls that are open */

	TRAITS_ACTIVITY = TRAIT_LOCATED | TRAIT_FILTERED,
	TRAITS_PYTHON = TRAITS_ACTIVITY | TRAIT_PYTHON,
};

/* All that the store and the filters know of a kind; also a view, unless it has words of its own.
 */
struct event_type {
	const char *name; /* as JSON has it */
	u16 traits;
	u8 duration;	  /* the offset of that field, or 0 */
	const char *noun; /* if `info` is to count them */
	const struct field *fields;
};

extern const struct event_type event_types[NR_EVENT_KINDS];

static inline bool event__is(const struct event *event, enum event_trait trait)
{
	return event_types[event->kind].traits & trait;
}

/* NULL for an instant, a call or a return. */
static inline const u64 *event__duration(const struct event *event)
{
	u8 offset = event_types[event->kind].duration;

	return offset ? (const u64 *)((const char *)event + offset) : NULL;
}

/* Declares `field`, a pointer to each of the event's fields but its duration. */
#define event__for_each_detail(event, field)                       \
	fields__for_each(event_types[(event)->kind].fields, field) \
		if ((field)->offset != event_types[(event)->kind].duration)

/* A copy that keeps the event's strings and lists, in one block to free(). */
static inline struct event *event__copy(const struct event *event)
{
	return fields__copy(event_types[event->kind].fields, event, sizeof(*event));
}

/* `type` is FIELD_FUNCTION or FIELD_STACK. It may change the number. */
typedef void (*ref_visitor)(void *context, enum field_type type, u32 *ref);

/*
 * Visits the functions and stacks that an event refers to, whatever its kind. The numbers in a list
 * are visited where they lie, so to change those, pass an event__copy().
 */
void event__visit_refs(struct event *event, ref_visitor visit, void *context);

bool event_type__has_refs_in_lists(const struct event_type *type);

/* For catalog__rotate(). */
void event__keep(struct event *event, struct catalog *catalog);

/* When the call of an EVENT_CALL began; for a context frame, when it was found. */
static inline u64 call__start_ns(const struct event *event)
{
	if (event->call.flags & CALL_CONTEXT)
		return event->ts;
	return event->ts - MIN(event->call.duration_ns, event->ts);
}

/* Of an EVENT_CALL. In a later stretch they are no news, and may have been reassigned. */
static inline bool call__shows_arguments(const struct call_event *call)
{
	return call->values.len && !(call->flags & CALL_RESUME);
}

static inline u64 stall__end_ns(const struct event *event)
{
	const struct stall_event *stall = &event->stall;

	return stall->start_ns ? MIN(stall->start_ns + stall->duration_ns, event->ts) : event->ts;
}

/* The command that reads such a recording with -i, if there is one just for it; else NULL. */
const char *start_event__reader(const struct start_event *start);

/* Fails, with the remedy, unless `command` is that one. */
int start_event__check_reader(const struct start_event *start, const char *command);

/* Names as JSON has them. A value from a later version gets a neutral one. */
const char *frame_kind__name(u32 kind);
const char *return_how__name(u32 how);
const char *wait_reason__name(u32 reason);
const char *name_owner__name(u32 owner);
const char *stall_cause__name(u32 cause);

/* NULL where there is nothing to say. */
const char *stall__state(const struct stall_event *stall);
const char *stall__unseen(const struct stall_event *stall);

/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What the BPF programs write to the ring buffers for the event stream.
 *
 * Calls, samples and the like go to one of several busy rings, picked by CPU. Names and the lives
 * of processes go to a quiet ring, so that a flood of calls cannot push them out. A record's time
 * is always read before its space is reserved: merging the rings by time then keeps each thread's
 * records in order, and puts a name before its first use.
 */
#pragma once

#include "integers.h"

#define NR_BUSY_RINGS 8

enum record_kind {
	RECORD_CALL,
	RECORD_RETURN,
	RECORD_FIRST_PROBE,
	RECORD_LOST,
	RECORD_TEXT,
	RECORD_FUNCTION,
	RECORD_FRAMES,
	RECORD_FORK,
	RECORD_EXEC,
	RECORD_EXIT,
	RECORD_SCHED_OUT,
	RECORD_SCHED_IN,
	RECORD_SAMPLE,
	RECORD_IDLE, /* this one and the next are only a head */
	RECORD_IDLE_OVER,
	RECORD_IDLE_OWED, /* a sched_record, for waits whose RECORD_IDLE had no stack */
	RECORD_REGISTERS,
	RECORD_MEMORY,
	RECORD_RUN,
	RECORD_KERNEL_STACK,
	RECORD_CRASH,
	RECORD_LABEL,
	RECORD_SYSCALL,
	RECORD_GIL_WANTED,
	RECORD_GIL_RELEASED,
	RECORD_GIL_TAKEN,
	RECORD_SPAN_BEGIN,
	RECORD_SPAN_END,
	RECORD_EXCEPTION,
	RECORD_MESSAGE,
	RECORD_PASSING,
	RECORD_TRACEBACK_FREED,
	RECORD_VALUES,
	RECORD_PAGE_RUN,
	RECORD_PAGE_COUNT,
	RECORD_SPOT,
	RECORD_FINALIZE,
	RECORD_TURN_SEEN,
	RECORD_POLL,
	RECORD_WATCH_MODULE,
	RECORD_WATCH_HIT,
	RECORD_WATCH_BEGIN,
	RECORD_WATCH_END,
	RECORD_WATCH_FRAME,
	RECORD_WATCH_SEEN,
	RECORD_EVIDENCE,
	RECORD_BUNDLE, /* a head, and then records of BUNDLED_SIZE, which the reader takes singly */
	NR_RECORD_KINDS,
};

/* Pids are those of the tracer's namespace. An image is one program in one process. */
struct who {
	__u32 pid, tid;
	__u32 image;
};

/*
 * Programs can interrupt one another within a thread, in this order. Each level has its own buffer
 * for the stack that it is sending.
 */
enum stack_level {
	STACK_NONE,
	STACK_IN_TASK,
	STACK_IN_SWITCH,
	STACK_IN_INTERRUPT,
	NR_STACK_LEVELS,
};

struct record {
	__u64 ts;
	struct who who;
	__u8 kind;
	__u8 stack;   /* the level whose RECORD_FRAMES, sent just before, belong to this record */
	__u16 detail; /* as each kind says */
};

/* The values are those of the event stream's return_how. */
enum frame_end {
	END_RETURN,
	END_YIELD,
	END_EXCEPTION,
	END_UNKNOWN,
};

#define BUNDLED_SIZE 32

struct lost_record {
	struct record head;
	__u64 count;
};

enum text_part {
	TEXT_MODULE,
	TEXT_NAME,
	TEXT_FILE,
	TEXT_LINE_TABLE,
	TEXT_TYPE,
	TEXT_ARGV,
	NR_TEXT_PARTS,
};

#define TEXT_PIECE 128
#define MAX_TEXT   (256 * 1024)

/* A piece of a string, for the RECORD_FUNCTION or RECORD_EXEC that follows. detail: its size. */
struct text_record {
	struct record head;
	__u32 function;
	__u8 part;
	__u8 width; /* of a character, in bytes; 0 for a bytes object */
	bool cut;   /* the string goes on beyond MAX_TEXT */
	__u8 data[TEXT_PIECE];
};

enum function_form {
	FUNCTION_SENT,
	FUNCTION_DELEGATED, /* its strings were not in memory, so user space has to fetch them */
	FUNCTION_BUILTIN,   /* with a TEXT_NAME, and a TEXT_MODULE or a TEXT_TYPE */
};

/* detail: FUNCTION_*. */
struct function_record {
	struct record head;
	__u64 code, globals;
	__u64 body, self_type; /* see identity.h; the second only if it is delegated */
	__u32 function;
	__u32 first_line, flags;
};

#define FRAMES_PIECE	32
#define MAX_STACK_DEPTH 4096

enum {
	FRAMES_FIRST = 1 << 0,
	FRAMES_CUT = 1 << 1,
};

struct frame_record {
	__u32 function;
	__s32 offset; /* of the running instruction, in bytes; negative before the first */
};

/* A piece of a stack, innermost first. detail: FRAMES_*. Only `count` frames are sent. */
struct frames_record {
	struct record head;
	__u64 count;
	struct frame_record frames[FRAMES_PIECE];
};

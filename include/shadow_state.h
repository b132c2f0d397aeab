/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The keys and values of the BPF maps that serve only exact calls. */
#pragma once

#include "evidence.h"
#include "latency.h"
#include "notification.h"
#include "records/calls.h"
#include "state.h"

#define MAX_GENERAL_REGISTERS 16

#define MAX_SPILLED	  262144
#define MAX_NODES	  262144
#define MAX_LATENCY_PARTS (2 * MAX_NODES)
#define MAX_PAUSED	  262144
#define MAX_DEPTH	  16384

#define NO_NODE	    0xffffffffU
#define THREAD_ROOT 0x80000000U /* with a tid: the parent of that thread's outermost calls */

struct node_key {
	__u32 image;
	__u32 parent; /* 0 for the process */
	__u32 function;
};

/* Calls that have ended. Those still running are on the shadow stacks. */
struct tree_node {
	__u64 id;
	__u64 calls, resumes;
	__u64 total_ns, off_cpu_ns, suspended_ns, min_ns, max_ns;
	struct evidence evidence[NR_EVIDENCE_KINDS]; /* without that of its callees */
};

/* A node's histogram is kept in parts of two doublings, as most nodes need only one or two. */
#define LATENCY_PART (2 << LATENCY_BITS)

struct latency_key {
	__u32 node;
	__u32 first_bucket;
};

struct latency_part {
	__u32 counts[LATENCY_PART];
};

/* The call of a generator or coroutine, from its first yield to its end. */
struct paused_call {
	__u64 start_ns, paused_ns;
	bool rejected;
};

struct paused_key {
	__u64 frame;
	__u64 image;
};

/* A foreign frame is that of a builtin or a native function. */
struct shadow_frame {
	__u64 address;	     /* in a foreign one, that of the Python frame below it, or 0 */
	__u64 stack_pointer; /* 0 unless it is foreign */
	__u64 start_ns;
	__u64 off_cpu_ns; /* the thread's, at the start */
	struct node_key key;
	__u32 node;
	__u16 level; /* among the frames that the filters show; 0 outside -F */
	__u8 flags;  /* FRAME_* */
	bool generator;
	bool dropped; /* by -N, with all that it calls */
	bool wanted;  /* by the filters, or by `watch` */
	bool has_values;
	bool rejected; /* by --if */
};

/* Call stacks beyond a thread's first, whose number is the tid, count from above every pid. */
#define FIRST_EXTRA_CALL_STACK (1U << 22)

/* One shadow stack: a thread's, a greenlet's or a subinterpreter's. */
struct call_stack {
	__u64 root; /* the address of its outermost frame, by which it is known */
	__u32 id;
	__u32 depth;
	__u32 spilled; /* so many outer frames are in the spill map, not in the thread's window */
	__u32 emitted; /* user space knows of so many outer frames */
	__u32 gaps;

	/* For bpf/calls/focus.h, of the outermost frame that -F or -N matches. */
	__u16 focus_bucket; /* its code's, plus 1; 0 if there is none */
	__u16 focus_depth;
	__u64 landmark; /* a frame before it, which was passed by */
};

struct call_stack_key {
	__u64 root;
	__u64 image;
};

struct spill_key {
	__u32 image, call_stack, depth;
};

#define SHADOW_WINDOW 32

/* What the maps said when the thread last called this code from this node. */
struct recent_call {
	__u64 code;
	__u32 parent, node; /* 0 unless calls are aggregated */
	__u32 function;
	__s16 first_offset;
	bool generator;
	__u8 verdict;
};

#define NR_RECENT_CALLS 32

/* How far the entries of a thread's stubs have been taken in. */
struct batch_cursor {
	__u64 area;
	__u64 slot; /* 0 until the stubs have reported an event at once */
	__u64 root; /* of the call stack that the next entry goes on */
	__u64 ns;   /* no later entry is older */
	__u32 count, gaps;
	__u32 ticks_ns; /* that fell into the taking */
	__u16 hits;	/* of probes, since the thread last asked for stubs */
	bool taking, missed_a_name;
};

/* What a push or a pop has left for bpf/calls/values.bpf.c to do. */
enum values_due {
	DUE_NOTHING,
	DUE_CALL,
	DUE_RETURN,
};

/* A thread's entry where calls are probed. Elsewhere user space cuts it short after `thread`. */
struct shadow {
	struct thread thread;

	struct call_stack call_stack;
	struct batch_cursor batch;
	struct probe_cost cost;
	__u64 now;	 /* the time of the next pushes and pops; 0 to have the clock read */
	__u64 last_left; /* the frame that was popped last, unless one was pushed since */
	struct call_times times; /* of the frame that is being popped */
	union {
		__u64 due_code; /* of the frame that was pushed last */
		__u64 due_ns;	/* when one whose values are due was popped */
	};
	__u64 builtin;	/* may be about to be called */
	__u64 wanted;	/* a frame whose name is needed, or those of the chain that it begins */
	__u32 surveyed; /* visible frames on the chain that is being read */
	bool probed;
	bool too_deep;
	bool rebuilt; /* from the chain, at least once */
	__u8 due, due_verdict;

	/* Set as watched calls are seen, even in a context switch, which must not allocate. */
	bool in_watched_call, watched_off_cpu;

	/* For evidence: the last trap, and the last time that the thread left its CPU. */
	__u16 trap_registers[MAX_GENERAL_REGISTERS];
	struct ticks all_ticks_then, image_ticks_then;
	__u32 waker_image; /* 0 unless a traced thread ended that wait */

	__u32 recent_as_of; /* `epoch` plus `codes_freed` */
	struct recent_call recent[NR_RECENT_CALLS];
	struct shadow_frame window[SHADOW_WINDOW];
};

_Static_assert(sizeof(struct shadow) <= 4096 - 80,
	       "an entry of a hash map has a page at most, with its head");

/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The keys and values of the BPF maps. */
#pragma once

#include "cstack_record.h"
#include "latency.h"
#include "layout.h"
#include "record.h"
#include "watch_record.h"

#define MAX_PROCESSES 65536
#define MAX_THREADS   65536
#define MAX_CODES     262144
#define MAX_SPILLED   262144
#define MAX_NODES     262144
#define MAX_DEPTH     16384
#define MAX_FUNCTION  0x0fff0000 /* call_record has 28 bits for it */

/* User space numbers the functions of --native from here up, alike in every image. */
#define FIRST_NATIVE MAX_FUNCTION
#define MAX_NATIVES  65536

/* A frame's `previous` and `code` lie within so many words of its start, for one read to get. */
#define FRAME_HEAD_WORDS 8

/* User space numbers the images of processes that it adopts from here up, the kernel from 1. */
#define FIRST_ADOPTED_IMAGE 0x80000000U

/* By pid: a process that is followed, Python or not. Once added, only the kernel writes it. */
struct process {
	__u32 image;
	__u32 functions;  /* numbers given out so far */
	__u64 code_pages; /* its executable memory when user space was last told */
};

/* By image number: what user space found in a Python process. A forked child gets a copy. */
struct image {
	struct py_globals globals; /* as addresses in the process */
	__u64 bias;		   /* added to an address in the interpreter's file */
	__u64 gap_start_ns;
	__u32 gaps; /* how often calls went unseen; what was learnt before the last is stale */
	__u32 interpreter; /* whose call probes count; 0 for none */
	struct py_layout layout;
	__u8 lanes; /* whose probes count */
	bool forked;
	bool wants_libraries; /* hold it when it maps more of them */
	bool lifted;	      /* its call probes are off, or going */
	__u16 inherited;      /* frames that were told for a forked child before it ran */
};

struct code_key {
	__u64 address;
	__u64 image;
};

enum {
	MATCHES_ONLY = 1 << 0,
	MATCHES_DROP = 1 << 1,
	MATCHES_HIDE = 1 << 2,
	IN_DOUBT = MATCHES_ONLY | MATCHES_HIDE, /* has the call sent, for user space to judge */
};

/* A code object whose name has been sent. */
struct code {
	__u64 fingerprint;
	__u32 function;
	__u32 gaps;	    /* the image's, when the fingerprint was last checked */
	__s32 first_offset; /* a frame that stands before this instruction has not begun */
	bool generator;
	__u8 verdict; /* MATCHES_* */
};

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
	__u64 total_ns, off_cpu_ns, min_ns, max_ns;
	__u32 latency[LATENCY_BUCKETS];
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

/* By the kernel's own thread id: a thread of a Python process. */
struct thread {
	struct who who;
	__u32 epoch;	     /* `image` is a copy, as of this change to any image */
	__u32 hits, stepped; /* of probes, not yet reported */
	__u64 lost;	     /* events, not yet reported */
	__u64 tstate;

	struct call_stack call_stack;
	__u64 last_left; /* the frame that was popped last, unless one was pushed since */
	__u64 builtin;	 /* may be about to be called */
	bool busy;	 /* a call probe is at work on the call stack */
	bool too_deep;
	bool rebuilt;	/* a call stack has been, from the chain */
	__u32 surveyed; /* visible frames on the chain that is being read */

	/* What a call probe has to see to before it tries again. */
	__u64 wanted; /* a frame whose name is needed, or those of the chain that it begins */
	__u64 fault;

	bool held; /* by the tracer, so its context switches say nothing about the program */
	bool sched_shown;
	__u8 off_cpu; /* OFF_*: why it last left the CPU */
	__u32 waker_tid;
	__u64 left_cpu_ns, woken_ns;
	__u64 off_cpu_ns; /* in all */

	__u64 syscall_start_ns; /* 0 outside one that is timed */
	__u32 syscall;
	bool has_label;

	/* A wait for the GIL is a series of futex calls. */
	bool in_gil_futex;
	__u64 gil, gil_wanted_ns, gil_woken_ns;

	__u64 pages_signature; /* of the stack that last added some */
	__u64 fault_page;      /* of the last fault, which may turn out to get a huge page */
	__u64 earlier_faults;

	__u64 loop_root;     /* the outermost frame when it last polled */
	__u64 turn_start_ns; /* 0 while it polls, or if it never has */
	bool turn_seen, turn_off_cpu;

	__u64 watched[MAX_WATCHPOINTS]; /* the code objects whose watchpoints it has hit */
	__u32 next_watched;
	bool in_watched_call; /* perhaps */
	bool arguments_due, watched_off_cpu;

	struct signal_site caught; /* the last crash signal that went to a handler */
	bool caught_fault;	   /* which the kernel raised, and nobody sent */
	bool asked_too_much;	   /* its request for memory had its process killed */
	bool dying;		   /* the stack of its crash is being sent */

	struct image image;
	struct shadow_frame window[SHADOW_WINDOW];
	struct frames_record stacks[NR_STACK_LEVELS - 1];

	__u32 recent_as_of; /* `epoch` plus `codes_freed` */
	struct recent_call recent[NR_RECENT_CALLS];
};

_Static_assert(sizeof(struct thread) <= 4000, "a hash map allocates a page for an entry at most");

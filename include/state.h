/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The keys and values of the BPF maps that all sources share. */
#pragma once

#include "layout.h"
#include "record.h"

#define MAX_PROCESSES 65536
#define MAX_THREADS   65536
#define MAX_CODES     262144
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
	__u32 functions;    /* numbers given out so far */
	__u64 code_pages;   /* its executable memory when user space was last told */
	__u32 ticket;	    /* that it must wait for as it returns from fork(); 0 for none */
	__u32 child_ticket; /* that of its last child */
	__u32 loader_ticket;
};

/* How far --patch has got with an image. */
enum patch_stage {
	PATCH_NONE,
	PATCH_WANTED,  /* the next call probe is to hold its thread, and so the GIL */
	PATCH_BOOTING, /* the table leads to the stubs that map the area */
	PATCH_IN,      /* the stubs report calls, and the probes on opcodes count no more */
};

/* By image number: what user space found in a Python process. A forked child gets a copy. */
struct image {
	struct py_globals globals; /* as addresses in the process */
	__u64 bias;		   /* added to an address in the interpreter's file */
	__u64 fork_site;	   /* the address at which its children are held; 0 for none */
	__u64 found_ns; /* when its probes went live, if it was running before the capture */
	__u64 gap_start_ns;
	__u32 gaps; /* how often calls went unseen; what was learnt before the last is stale */
	__u32 interpreter; /* whose call probes count; 0 for none */
	struct py_layout layout;
	__u8 generation; /* of the probes that count; 0 for none */
	__u8 patch;
	bool forked;
	bool wants_libraries; /* hold it when it maps more of them */
	bool lifted;	      /* its call probes are off, or going */
	bool sampled;	      /* in a capture of exact calls, since its own cannot be probed */
	__u16 inherited;      /* frames that were emitted for a forked child before it ran */
};

struct code_key {
	__u64 address;
	__u64 image;
};

enum {
	MATCHES_ONLY = 1 << 0,
	MATCHES_DROP = 1 << 1,
	MATCHES_HIDE = 1 << 2,
	MATCHES_VALUES = 1 << 3,
	IN_DOUBT = MATCHES_ONLY | MATCHES_HIDE, /* has the call sent, for user space to judge */
};

/* A code object whose name has been sent. */
struct code {
	__u64 fingerprint;
	__u32 function;
	__u32 gaps;	    /* the image's, when the fingerprint was last checked */
	__s32 first_offset; /* a frame that stands before this instruction has not begun */
	bool generator;
	__u8 verdict;	/* MATCHES_* */
	bool has_class; /* a generated method, whose fingerprint fits those of other classes too */
	__u8 readings;	/* a bit for each list of the value plan that it matches */
};

/* By the kernel's own thread id: what all sources share about a thread of a Python process. */
struct thread {
	struct who who;
	__u32 epoch; /* `image` is a copy, as of this change to any image */
	__u64 lost;  /* events, not yet reported */
	__u64 tstate;
	__u64 fault; /* the address of the last read that failed */
	bool busy;   /* a call probe is at work on the call stack */
	bool held;   /* by the tracer, so its context switches say nothing about the program */
	bool dying;  /* the stack of its crash is being sent */

	/* The last system call that it was seen in, which the kernel may restart. */
	bool has_last_syscall;
	__u32 last_syscall;
	__u64 syscall_start_ns; /* 0 outside one that is timed */

	/* What the scheduler has done with it. Other tasks write this. */
	bool sched_shown;
	__u8 off_cpu; /* OFF_*: why it last left the CPU */
	__u32 waker_tid;
	__u32 waits; /* how often it has left the CPU without being preempted */
	__u64 left_cpu_ns, woken_ns;
	__u64 off_cpu_ns; /* in all */

	struct image image;
	struct frames_record stacks[NR_STACK_LEVELS - 1];
};

/* With a wait that is still going on. */
static inline __u64 thread__off_cpu_ns(const struct thread *thread, __u64 now)
{
	bool waiting = thread->left_cpu_ns && thread->left_cpu_ns < now;

	return thread->off_cpu_ns + (waiting ? now - thread->left_cpu_ns : 0);
}

/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The maps and globals that all programs share. The linker keeps one of each. */
#pragma once

#include "arch/arch.h"

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "config.h"
#include "cookie.h"
#include "counter.h"
#include "notification.h"
#include "state.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define current	  bpf_get_current_task_btf()

/* Copies the members from this one on onto themselves, so that the verifier forgets them. */
#define obscure(object, member)                                                         \
	(bpf_core_field_exists(struct bpf_func_state, callback_depth) ||                \
	 bpf_probe_read_kernel(&(object)->member,                                       \
			       sizeof(*(object)) - offsetof(typeof(*(object)), member), \
			       &(object)->member))

/*
 * bpf_loop(), without its two traps. `context` has its pointers first, then plain values from
 * `first_value` on.
 *
 * - Before Linux 6.7 the verifier checks a callback as if it ran once, and removes the branches
 *   that its first round does not take.
 * - The count has 32 bits, so clang may leave anything in the register's upper half. The verifier
 *   inlines the helper, compares all 64 bits with its limit, and then skips the loop.
 */
#define repeat(times, callback, context, first_value)   \
	({                                              \
		__u64 times_ = (__u32)(times);          \
		barrier_var(times_);                    \
		obscure(context, first_value);          \
		bpf_loop(times_, callback, context, 0); \
		obscure(context, first_value);          \
	})

/* Entries are allocated as they come, so a generous limit costs only its buckets. */
#define HASH_MAP(name, key_type, value_type, limit)   \
	struct {                                      \
		__uint(type, BPF_MAP_TYPE_HASH);      \
		__uint(map_flags, BPF_F_NO_PREALLOC); \
		__uint(max_entries, limit);           \
		__type(key, key_type);                \
		__type(value, value_type);            \
	} name __weak SEC(".maps")

/* `kind` is BPF_MAP_TYPE_ARRAY or BPF_MAP_TYPE_PERCPU_ARRAY. */
#define ARRAY_MAP(name, kind, value_type, size) \
	struct {                                \
		__uint(type, kind);             \
		__uint(max_entries, size);      \
		__type(key, __u32);             \
		__type(value, value_type);      \
	} name __weak SEC(".maps")

/* User space sets the size. */
#define RING(name)                                  \
	struct {                                    \
		__uint(type, BPF_MAP_TYPE_RINGBUF); \
		__uint(max_entries, 4096);          \
	} name __weak SEC(".maps")

HASH_MAP(processes, __u32, struct process, MAX_PROCESSES);
HASH_MAP(images, __u32, struct image, MAX_PROCESSES);

RING(notifications);
RING(quiet_ring);

/* Not a map of maps, since filling one waits for an RCU grace period per entry. */
RING(busy_ring0);
RING(busy_ring1);
RING(busy_ring2);
RING(busy_ring3);
RING(busy_ring4);
RING(busy_ring5);
RING(busy_ring6);
RING(busy_ring7);

extern const volatile struct config config;

extern volatile __u32 epoch;	   /* user space counts its changes to images here */
extern volatile __u32 codes_freed; /* by any process, among those with a name */
extern volatile bool stopped;	   /* the capture is over, though probes may still be in place */
extern volatile __u64 tick_ns;	   /* that a tick stands for; it changes with the timers' period */
extern __u64 counters[NR_COUNTERS];

static __always_inline void count(enum counter counter)
{
	__sync_fetch_and_add(&counters[counter], 1);
}

/* The next of a series of numbers, from 1. */
static __always_inline __u32 next_number(__u32 *last)
{
	return __sync_fetch_and_add(last, 1) + 1;
}

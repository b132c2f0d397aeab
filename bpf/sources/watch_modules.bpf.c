// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Holds a module that is about to run if it may define a watched function, so that the watchpoints
 * are there for the first call. All the code that a module defines is among its constants.
 */
#include "calls/call_stack.h"
#include "calls/cost.h"
#include "core/emit.h"
#include "core/globals.h"
#include "core/thread.h"
#include "core/verdict.h"
#include "records/watch.h"
#include "sources/hold.h"

/* Of definitions, one inside the other. A module with more, or with more constants, is held. */
#define MAX_NESTING   8
#define MAX_CONSTANTS (1 << 20)

struct module_search {
	struct naming naming;
	__u64 code_type;
	__u32 depth;
	struct {
		__u64 next, end; /* in a tuple of constants */
	} levels[MAX_NESTING];
};

TASK_STATE(module_search);

/* Goes on with the constants of this code. Returns whether the module is to be held. */
static __always_inline bool descend(struct thread *thread, struct module_search *search, __u64 code)
{
	const struct py_layout *layout = &thread->image.layout;
	__u64 constants = peek_word(thread, code + layout->code_tuples), depth = search->depth;
	__u64 count = peek_word(thread, constants + layout->bytes_size);

	if (depth >= MAX_NESTING)
		return true;
	search->levels[depth].next = constants + layout->tuple_items;
	search->levels[depth].end = constants + layout->tuple_items + count * sizeof(__u64);
	search->depth++;
	return false;
}

struct walk {
	struct thread *thread;
	struct module_search *search;
	bool wanted;
};

static long try_constant(__u32 index, struct walk *walk)
{
	struct module_search *search = walk->search;
	struct thread *thread = walk->thread;
	__u64 level = search->depth - 1, constant;

	barrier_var(level);
	if (level >= MAX_NESTING) {
		walk->wanted = false;
		return 1;
	}
	if (search->levels[level].next >= search->levels[level].end) {
		search->depth--;
		return 0;
	}
	constant = peek_word(thread, search->levels[level].next);
	search->levels[level].next += sizeof(__u64);
	if (peek_word(thread, constant + thread->image.layout.object_type) != search->code_type)
		return 0;
	return !config.has_patterns ||
	       verdict__of(thread, constant, &search->naming, AUTOMATON_FILTERS) & MATCHES_ONLY ||
	       descend(thread, search, constant);
}

static __always_inline bool may_define(struct thread *thread,
				       const struct watch_module_record *module)
{
	struct walk walk = { thread, module_search__of(thread, current, true), .wanted = true };

	if (!walk.search)
		return false;
	globals__module_name(thread, module->globals, &walk.search->naming.module);
	walk.search->code_type = peek_word(thread, module->code + thread->image.layout.object_type);
	walk.search->depth = 0;
	descend(thread, walk.search, module->code);
	repeat(MAX_CONSTANTS, try_constant, &walk, wanted);
	return walk.wanted;
}

SEC("uprobe.s")
int on_module(struct pt_regs *regs)
{
	union cookie cookie = { .word = bpf_get_attach_cookie(regs) };
	struct watch_module_record module = { .code = PT_REGS_PARM1(regs),
					      .globals = PT_REGS_PARM2(regs) };
	struct thread *thread = thread__at_probe(cookie);

	if (!thread)
		return 0;
	cost__count(shadow__of(thread), cookie);
	if (thread->image.interpreter || thread->image.lifted || !may_define(thread, &module))
		return 0;
	module.head = record__head(RECORD_WATCH_MODULE, &thread->who);
	module.ticket = hold__new_ticket();
	if (emit__quiet(&module.head, sizeof(module)))
		return 0;
	hold__wait(PT_REGS_SP(regs), module.ticket, 0);
	cost__add_hold(shadow__of(thread), bpf_ktime_get_ns() - module.head.ts);
	return 0;
}

// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/verdict.h"

#define DUNDER_MAIN   0x5f5f6e69616d5f5fULL /* "__main__" */
#define DUNDER_MP_MAI 0x69616d5f706d5f5fULL /* how multiprocessing's "__mp_main__" begins */
#define DUNDER_NEW    0x5f5f77656e5f5fULL   /* "__new__" */

struct patterns automata[NR_AUTOMATA];

struct match {
	__u64 state[PATTERN_WORDS];
	struct text text;
	__u32 automaton;
	__u32 doubt; /* not bool, or clang would return it unchecked */
};

static __always_inline const struct patterns *patterns_of(const struct match *match)
{
	return &automata[match->automaton % NR_AUTOMATA];
}

/* A pattern may begin after any dot, which is how it matches a suffix. */
static __always_inline void advance(struct match *match, __u8 c)
{
	const struct patterns *patterns = patterns_of(match);

	for (int i = 0; i < PATTERN_WORDS; i++) {
		__u64 state = match->state[i];

		match->state[i] = (state << 1 & patterns->takes[c & 0x7f][i]) |
				  (state & patterns->loops[i]) |
				  (c == '.' ? patterns->starts[i] : 0);
	}
}

static long take_character(__u32 index, struct match *match)
{
	__u8 c;

	bpf_probe_read_user(&c, sizeof(c), (const void *)(match->text.data + index));
	if (c < ' ' || c > '~' || match->text.width > 1)
		match->doubt = true;
	advance(match, c);
	return match->doubt != 0;
}

/* The lambda of a namedtuple is shown as what it is. */
static long take_new_name(__u32 index, struct match *match)
{
	advance(match, (__u8)(DUNDER_NEW >> index % 8 * 8));
	return 0;
}

/* Leaves the state as it is before the function's own name. */
static __always_inline void take_module(struct match *match, bool has_class)
{
	__u32 size = match->text.size;
	__u64 start = 0;

	advance(match, '.');
	if (!size)
		return;
	bpf_probe_read_user(&start, sizeof(start), (const void *)match->text.data);
	if ((size == 8 && start == DUNDER_MAIN) || (size == 11 && start == DUNDER_MP_MAI)) {
		for (int i = 0; i < PATTERN_WORDS; i++)
			match->state[i] |= patterns_of(match)->in_main[i];
		return;
	}
	if (has_class && start == NAMEDTUPLE_START)
		return;
	repeat(size, take_character, match, state);
	advance(match, '.');
}

/* Without a branch, of which the verifier would follow each combination. */
static __always_inline int lists_reached(const struct match *match)
{
	int lists = 0;

	for (int list = 0; list < PATTERN_LISTS; list++) {
		__u64 reached = 0;

		for (int i = 0; i < PATTERN_WORDS; i++)
			reached |= match->state[i] & patterns_of(match)->finals[list][i];
		barrier_var(reached);
		reached |= -reached;
		barrier_var(reached);
		lists |= (int)(reached >> 63) << list;
	}
	return lists;
}

__noinline int verdict__of(struct thread *thread, __u64 code, const struct naming *naming,
			   enum automaton automaton)
{
	struct match match = { .automaton = automaton };
	__u64 name;

	if (!thread || !naming)
		return ALL_IN_DOUBT;
	match.text = naming->module;
	take_module(&match, naming->class_name.size);
	name = peek_word(thread, code + thread->image.layout.code_name);
	if (naming->class_name.size) {
		match.text = naming->class_name;
		repeat(match.text.size, take_character, &match, state);
		advance(&match, '.');
		name = namesakes__bare_name(thread, code);
	}
	if (naming->class_name.cut || text__of(thread, name, &match.text))
		return ALL_IN_DOUBT;
	if (naming->class_name.size && peek_as(char, thread, match.text.data) == '<')
		repeat(sizeof("__new__") - 1, take_new_name, &match, state);
	else
		repeat(match.text.size, take_character, &match, state);
	return match.doubt ? ALL_IN_DOUBT : lists_reached(&match);
}

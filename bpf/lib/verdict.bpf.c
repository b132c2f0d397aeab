// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lib/verdict.h"

struct patterns patterns;

struct match {
	__u64 state[PATTERN_WORDS];
	struct text text;
	bool doubt;
};

/* A pattern may begin after any dot, which is how it matches a suffix. */
static __always_inline void advance(struct match *match, __u8 c)
{
	for (int i = 0; i < PATTERN_WORDS; i++) {
		__u64 state = match->state[i];

		match->state[i] = (state << 1 & patterns.takes[c & 0x7f][i]) |
				  (state & patterns.loops[i]) | (c == '.' ? patterns.starts[i] : 0);
	}
}

static long take_character(__u32 index, struct match *match)
{
	__u8 c;

	bpf_probe_read_user(&c, sizeof(c), (const void *)(match->text.data + index));
	if (c < ' ' || c > '~' || match->text.width > 1)
		match->doubt = true;
	advance(match, c);
	return match->doubt;
}

__noinline int verdict__of(struct thread *thread, __u64 code, const struct text *module)
{
	struct match match = {};
	int verdict = 0;

	if (!thread || !module)
		return IN_DOUBT;
	match.text = *module;
	advance(&match, '.');
	if (match.text.size) {
		bpf_loop(match.text.size, take_character, &match, 0);
		advance(&match, '.');
	}
	if (text__of(thread, peek_word(thread, code + thread->image.layout.code_name), &match.text))
		return IN_DOUBT;
	bpf_loop(match.text.size, take_character, &match, 0);
	if (match.doubt)
		return IN_DOUBT;

	for (int i = 0; i < PATTERN_WORDS; i++)
		verdict |= (match.state[i] & patterns.only[i] ? MATCHES_ONLY : 0) |
			   (match.state[i] & patterns.drop[i] ? MATCHES_DROP : 0) |
			   (match.state[i] & patterns.hide[i] ? MATCHES_HIDE : 0);
	return verdict;
}

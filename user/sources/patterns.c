// SPDX-License-Identifier: MIT
#include "sources/patterns.h"

#include "base/alloc.h"
#include "base/text.h"

#define WORD_BITS 64

static bool is_plain(char c)
{
	return c >= ' ' && c <= '~' && !strchr("[\\#", c);
}

/* A pattern takes one bit to start from, and one for each character but a star. */
static bool add_pattern(struct patterns *patterns, const char *pattern, __u64 *finals, size_t *used)
{
	size_t bits = strlen(pattern) + 1, word;
	u64 bit;

	if (*used % WORD_BITS + bits > WORD_BITS)
		*used = roundup(*used, WORD_BITS);
	word = *used / WORD_BITS;
	if (bits > WORD_BITS || word >= PATTERN_WORDS)
		return false;
	bit = UINT64_C(1) << *used % WORD_BITS;
	*used += bits;

	patterns->starts[word] |= bit;
	if (text__starts_with(pattern, MAIN_PREFIX))
		patterns->in_main[word] |= bit << strlen(MAIN_PREFIX);
	for (; *pattern; pattern++) {
		if (!is_plain(*pattern))
			return false;
		if (*pattern == '*') {
			patterns->loops[word] |= bit;
			continue;
		}
		bit <<= 1;
		for (size_t c = 0; c < ARRAY_SIZE(patterns->takes); c++)
			if (*pattern == '?' || c == (size_t)*pattern)
				patterns->takes[c][word] |= bit;
	}
	finals[word] |= bit;
	return true;
}

static bool compile(struct patterns *patterns, const pattern_list *lists, size_t count,
		    char *(*adapt)(const char *pattern))
{
	size_t used = 0;

	*patterns = (struct patterns){};
	for (size_t i = 0; i < count; i++)
		vec__for_each(&lists[i], pattern) {
			cleanup(free) char *adapted = adapt(*pattern);

			if (!add_pattern(patterns, adapted, patterns->finals[i], &used))
				return false;
		}
	return true;
}

/* The functions of --within have to be seen too. */
static pattern_list kernel_only(const struct filter *filter)
{
	pattern_list all = {};

	vec__for_each(&filter->only, pattern)
		vec__push(&all, *pattern);
	vec__for_each(&filter->values.within, pattern)
		vec__push(&all, *pattern);
	return all;
}

bool patterns__install(struct programs *programs, const struct filter *filter)
{
	scoped(vec__release) pattern_list only = kernel_only(filter);
	const pattern_list lists[] = { only, filter->drop, filter->hide };
	struct config *config = &programs->config;

	if (!filter->only.len && !filter->drop.len && !filter->hide.len)
		return true;
	config->has_patterns = compile(&programs->bpf->bss->automata[AUTOMATON_FILTERS], lists,
				       ARRAY_SIZE(lists), xstrdup);
	config->has_only = config->has_patterns && filter->only.len;
	return config->has_patterns;
}

/* One that the automaton takes, and that matches as much or more: its plain end. */
static char *widen(const char *pattern)
{
	const char *end = strchrnul(pattern, '#'), *start = end;

	while (start > pattern && end - start < WORD_BITS - 2 && is_plain(start[-1]) &&
	       start[-1] != ']')
		start--;
	return xasprintf("%s%.*s", start > pattern ? "*" : "", (int)(end - start), start);
}

void patterns__install_readings(struct programs *programs, const pattern_list lists[PATTERN_LISTS])
{
	struct patterns *patterns = &programs->bpf->bss->automata[AUTOMATON_READINGS];
	pattern_list anything[PATTERN_LISTS] = {};
	const char *star = "*";

	if (compile(patterns, lists, PATTERN_LISTS, widen))
		return;
	for (size_t i = 0; i < PATTERN_LISTS; i++)
		anything[i] = (pattern_list){ &star, .len = !!lists[i].len };
	compile(patterns, anything, PATTERN_LISTS, xstrdup);
}

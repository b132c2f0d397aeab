// SPDX-License-Identifier: MIT
#include "sources/patterns.h"

#include <string.h>

#include "base/text.h"

#define WORD_BITS 64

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
		if (strchr("[\\#", *pattern) || *pattern < ' ' || *pattern > '~')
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

static bool add_list(struct patterns *patterns, const pattern_list *list, __u64 *finals,
		     size_t *used)
{
	vec__for_each(list, pattern)
		if (!add_pattern(patterns, *pattern, finals, used))
			return false;
	return true;
}

static bool compile(struct patterns *patterns, const struct filter *filter)
{
	size_t used = 0;

	*patterns = (struct patterns){};
	return add_list(patterns, &filter->only, patterns->only, &used) &&
	       add_list(patterns, &filter->drop, patterns->drop, &used) &&
	       add_list(patterns, &filter->hide, patterns->hide, &used);
}

bool patterns__install(struct programs *programs, const struct filter *filter)
{
	struct config *config = &programs->config;

	if (!filter->only.len && !filter->drop.len && !filter->hide.len)
		return true;
	config->has_patterns = compile(&programs->bpf->bss->patterns, filter);
	config->has_only = config->has_patterns && filter->only.len;
	return config->has_patterns;
}

/* SPDX-License-Identifier: MIT */
/* The strings of a function or a command line, which arrive in pieces. */
#pragma once

#include "base/hashmap.h"
#include "base/strbuf.h"
#include "record.h"

struct raw_text {
	struct strbuf bytes;
	u8 width;
	bool cut;
};

struct texts {
	struct raw_text parts[NR_TEXT_PARTS];
};

/* `arriving` maps a function's number to its texts; 0 stands for a command line. */
void texts__add(struct hashmap *arriving, const struct text_record *piece);
struct texts *texts__take(struct hashmap *arriving, u32 function);

void texts__free(struct texts *texts);
DEFINE_CLEANUP(struct texts *, texts__free)

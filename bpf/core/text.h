/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Strings in the target's memory: finding their characters, and sending them to user space. */
#pragma once

#include "core/peek.h"

/* Of a str's state, once that is shifted. */
#define STR_KIND    7
#define STR_COMPACT 8
#define STR_ASCII   16

struct text {
	__u64 data;
	__u32 size; /* in bytes, at most MAX_TEXT */
	__u8 width; /* of a character; 0 for a bytes object */
	bool cut;
};

/* Takes a str or a bytes object; any other fails with -EINVAL. */
int text__of(struct thread *thread, __u64 object, struct text *text);

/* The same in fewer reads, where the type is known. */
int text__of_known(struct thread *thread, __u64 object, bool is_bytes, struct text *text);

/* Mixes the first `limit` bytes, and the length, into *hash. */
int text__hash(struct thread *thread, const struct text *text, __u32 limit, __u64 *hash);

/* Sends it in pieces. On -EFAULT, text->data is the address that could not be read. */
int text__send(const struct who *who, struct text *text, __u32 function, enum text_part part);

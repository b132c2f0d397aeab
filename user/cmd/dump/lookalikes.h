/* SPDX-License-Identifier: MIT */
/* Gathers threads or tasks of which the same text would be printed. Zeroed, it has none. */
#pragma once

#include "base/intern.h"
#include "view/output.h"

typedef VEC(const void *) member_list;

struct lookalikes {
	struct intern texts;
	VEC(member_list) members; /* of each text, in the order that they came */
};

/* Takes what `out` has from `start` on away from it, as the member's text. */
void lookalikes__add(struct lookalikes *groups, struct output *out, size_t start,
		     const void *member);

static inline const char *lookalikes__text(const struct lookalikes *groups,
					   const member_list *group)
{
	return groups->texts.all.items[group - groups->members.items].data;
}

/* Appends "a, b, c and 7 more". */
void members__put(const member_list *members, struct output *out,
		  void (*put)(struct output *out, const void *member));

void lookalikes__free(struct lookalikes *groups);

// SPDX-License-Identifier: MIT
#include "cmd/dump/lookalikes.h"

#include "base/units.h"

#define MAX_NAMED 3

void lookalikes__add(struct lookalikes *groups, struct output *out, size_t start,
		     const void *member)
{
	u32 index =
		intern__add(&groups->texts, strbuf__str(&out->buf) + start, out->buf.len - start);
	member_list *members = vec__slot(&groups->members, index);

	vec__push(members, member);
	if (out->buf.len > start)
		strbuf__truncate(&out->buf, start);
}

void members__put(const member_list *members, struct output *out,
		  void (*put)(struct output *out, const void *member))
{
	size_t named = members->len == MAX_NAMED + 1 ? members->len : MIN(members->len, MAX_NAMED);

	for (size_t i = 0; i < named; i++) {
		strbuf__puts(&out->buf, i ? ", " : "");
		put(out, members->items[i]);
	}
	if (members->len > named)
		strbuf__printf(&out->buf, " and %s more", units__count(members->len - named).text);
}

void lookalikes__free(struct lookalikes *groups)
{
	vec__free_with(&groups->members, vec__free);
	intern__free(&groups->texts);
}

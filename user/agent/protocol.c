// SPDX-License-Identifier: MIT
#include "agent/protocol.h"

#include "base/error.h"
#include "base/text.h"

#define MAX_QUOTED 200

void protocol__explain(const struct http_answer *answer, struct reader text)
{
	size_t len = MIN(reader__left(&text), MAX_QUOTED);

	while (len && strchr(BLANKS, text.at[len - 1]))
		len--;
	error__set("it answered %u%s%.*s", answer->status, len ? ", " : "", (int)len,
		   len ? (const char *)text.at : "");
}

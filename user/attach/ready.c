// SPDX-License-Identifier: MIT
#include "attach/ready.h"

#include "base/error.h"
#include "base/strbuf.h"

#define MAX_NAMED 3

static bool is_traced(const struct tracee *tracee)
{
	return tracee->python.interpreter && !tracee->refused;
}

bool ready__any_python(const struct tracees *tracees)
{
	hashmap__for_each(&tracees->by_image, entry)
		if (is_traced(entry->pointer))
			return true;
	return false;
}

void ready__print(const struct tracees *tracees, const char *word)
{
	scoped(hashmap__drop) struct hashmap named = {};
	scoped(strbuf__free) struct strbuf list = {};
	size_t count = 0;
	u32 pid = 0;

	hashmap__for_each(&tracees->by_image, entry) {
		const struct tracee *tracee = entry->pointer;
		const struct interpreter *interpreter = tracee->python.interpreter;

		if (!is_traced(tracee))
			continue;
		count++;
		pid = tracee->python.pid;
		if (!hashmap__slot(&named, interpreter->serial)->value++ && named.len <= MAX_NAMED)
			strbuf__printf(&list, "%s%s, Python %s, by %s", list.len ? "; " : "",
				       interpreter->path, interpreter->plan->version.text,
				       tracee__method(tracee));
	}
	if (named.len > MAX_NAMED)
		strbuf__printf(&list, "; %zu more interpreters", named.len - MAX_NAMED);

	if (!count)
		notify("%s: no Python process is among the targets so far; waiting for one", word);
	else if (count == 1)
		notify("%s: pid %u: %s", word, pid, list.data);
	else
		notify("%s: %zu processes: %s", word, count, list.data);
}

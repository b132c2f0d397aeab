// SPDX-License-Identifier: MIT
#include "base/reader.h"
#include "base/text.h"
#include "proc/proc.h"
#include "python/live/live.h"
#include "python/live/objects.h"

#define SWITCH "PYTHON_JIT"

/*
 * _Py_DebugOffsets covers neither member, and a micro release may move them. So each is believed
 * only if it looks right: the flag comes right after an array of objects.
 */
static bool is_on_in(struct remote *remote, u64 interp)
{
	const struct py_offsets *offsets = remote->offsets;

	if (offsets->interp_optimizer)
		return object__is(remote, remote__word(remote, interp, offsets->interp_optimizer),
				  "uop_optimizer");
	return remote__u8(remote, interp, offsets->interp_jit) == 1 &&
	       object__type_flags(remote,
				  remote__word(remote, interp, offsets->interp_jit - sizeof(u64)));
}

static bool is_asked_for(u32 pid)
{
	scoped(strbuf__free) struct strbuf environment = {};
	struct reader reader;

	if (proc__read(proc__live_thread(pid), "environ", &environment))
		return false;
	for (reader = reader__of(environment.data, environment.len); reader__left(&reader);) {
		const char *variable = reader__string(&reader);

		if (text__starts_with(variable, SWITCH "=")) {
			char value = variable[strlen(SWITCH "=")];

			return value && value != '0';
		}
	}
	return false;
}

bool py_process__jit_enabled(const struct py_process *process)
{
	scoped(remote__close) struct remote remote = remote__open(process);
	const struct plan *plan = remote.plan;

	if (!plan->offsets.interp_optimizer && !plan->offsets.interp_jit)
		return false;
	return is_on_in(&remote, remote__global(&remote, plan->globals.interp_head)) ||
	       (plan->has_jit && is_asked_for(process->pid));
}

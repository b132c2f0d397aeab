// SPDX-License-Identifier: MIT
/* The probes of --builtins and --native, whose calls join Python's on the shadow stack. */
#include "base/alloc.h"
#include "base/error.h"
#include "native/entries.h"
#include "sources/source.h"

static bool wants_library(struct source_state *self, const char *path)
{
	vec__for_each(&self->opts->natives, pattern)
		if (!path || native_pattern__matches_file(*pattern, path))
			return true;
	return false;
}

static void find_natives(struct source_state *self, struct binary *binary,
			 native_function_list *functions)
{
	const pattern_list *patterns = &self->opts->natives;

	vec__for_each(patterns, pattern) {
		int matches = native_pattern__matches_file(*pattern, binary->path)
				      ? native_functions__find(binary->fd, *pattern, functions)
				      : 0;

		if (matches)
			hashmap__slot(self->own, pattern - patterns->items);
		if (matches < 0) {
			error__prefix("--native %s", *pattern);
			binary__add_shortfall(binary);
		}
	}
}

static void add_probes(struct source_state *self, struct binary *binary, const struct plan *plan)
{
	struct bpf_program *program = programs__get(self->programs, on_foreign_site);
	scoped(native_functions__free) native_function_list functions = {};

	if (plan && self->opts->builtins)
		binary__add_sites(binary, PROBES_CALLS, program, plan, SITES_BUILTIN, "builtins");
	find_natives(self, binary, &functions);
	vec__for_each(&functions, function) {
		u32 number = natives__add(&self->stream->natives, function->name, binary->path);

		if (function->refusal || !number) {
			error__set("%s cannot be traced: %s", function->name,
				   function->refusal ?: "there are too many native functions");
			binary__add_shortfall(binary);
			continue;
		}
		/* The kernel runs the probes of one instruction in reverse, and it may be both. */
		vec__for_each(&function->exits, exit)
			binary__add_site(binary, PROBES_CALLS, program,
					 &(struct extra_site){ *exit, .role = ROLE_NATIVE_LEAVE,
							       .operand.reg = NO_REG });
		binary__add_site(
			binary, PROBES_CALLS, program,
			&(struct extra_site){ function->entry, .role = ROLE_NATIVE_ENTER,
					      .emulated = true,
					      .operand = { NO_REG, .number = (s32)number } });
	}
}

static int push_unmatched(struct source_state *self, u64 now)
{
	const pattern_list *patterns = &self->opts->natives;
	int err = 0;

	for (size_t i = 0; !err && i < patterns->len; i++) {
		cleanup(free) char *cause = xasprintf(
			"--native %s matched no function in a library that a target had loaded",
			patterns->items[i]);

		if (!hashmap__find(self->own, i))
			err = stream__note(self->stream, &(struct who){}, cause);
	}
	return err;
}

/* Its state has the indices of the patterns that have matched. */
static void release(void *matched)
{
	hashmap__drop(matched);
}

static bool choose(struct source_state *self, struct programs *programs)
{
	programs->config.foreign = self->opts->builtins || self->opts->natives.len;
	if (programs->config.foreign)
		programs__pick(programs, on_foreign_site);
	return programs->config.foreign;
}

const struct source foreign_source = {
	.choose = choose,
	.wants_library = wants_library,
	.add_probes = add_probes,
	.finish = push_unmatched,
	.own = { sizeof(struct hashmap), release },
};

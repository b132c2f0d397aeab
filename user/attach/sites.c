// SPDX-License-Identifier: MIT
#include "attach/sites.h"

#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"
#include "native/entries.h"
#include "python/plan/hooks.h"
#include "python/plan/points.h"

static bool is_named(const char *path, const char *prefix)
{
	return text__starts_with(basename(path), prefix);
}

bool sites__is_loader(const char *path)
{
	return is_named(path, "ld-") || is_named(path, "ld.so");
}

/* musl's loader is its C library too. */
static bool is_libc(const char *path)
{
	return is_named(path, "libc.so") || is_named(path, "libc-") || is_named(path, "ld-musl");
}

bool sites__may_have(const struct programs *programs, const char *path)
{
	vec__for_each(&programs->opts->natives, pattern)
		if (native_pattern__matches_file(*pattern, path))
			return true;
	return if_loaded(programs->bpf->progs.on_libc_fork) && is_libc(path);
}

/* An executable that is the interpreter is found before the loader has mapped its C library. */
bool sites__may_come(const struct programs *programs, const binary_list *binaries)
{
	if (programs->opts->natives.len)
		return true;
	vec__for_each(binaries, binary)
		if (binary__has(*binary, PROBES_FORK))
			return false;
	return if_loaded(programs->bpf->progs.on_libc_fork);
}

static struct probe_set *add_set(struct binary *binary, enum probe_purpose purpose,
				 struct bpf_program *program)
{
	vec__push(&binary->probes, (struct binary_probes){ purpose, { .program = program } });
	return &vec__last(&binary->probes)->set;
}

static void add_calls(struct binary *binary, struct bpf_program *program, const struct plan *plan)
{
	struct probe_set *set;

	if (!program || !plan->source)
		return;
	set = add_set(binary, PROBES_CALLS, program);
	vec__for_each(&plan->sites, site) {
		struct probe probe = { site->offset, site->semaphore, {} };

		probe.cookie.meaning = site->meaning;
		probe.cookie.stepped = !site->emulated;
		probe.cookie.detail = binary->number;
		vec__push(&set->probes, probe);
	}
}

static void add_hook(struct binary *binary, enum probe_purpose purpose, struct bpf_program *program,
		     enum hook hook)
{
	scoped(vec__release) offset_list offsets = {};
	struct probe_set *set;

	if (!program || hooks__find(binary->fd, hook, &offsets))
		return;
	set = add_set(binary, purpose, program);
	vec__for_each(&offsets, offset)
		vec__push(&set->probes, (struct probe){ .offset = *offset });
}

/* Keeps the current error, to be told of each process that maps the file. */
static void add_shortfall(struct binary *binary)
{
	vec__push(&binary->shortfalls, xstrdup(error__message()));
}

static void add_probe(struct probe_set *set, const struct point *point)
{
	struct probe probe = { point->offset, point->semaphore, {} };

	probe.cookie.role = point->role;
	probe.cookie.reg = point->operand.reg;
	probe.cookie.in_memory = point->operand.in_memory;
	probe.cookie.number = point->operand.number;
	probe.cookie.stepped = !point->emulated;
	vec__push(&set->probes, probe);
}

static void add_points(struct binary *binary, const struct programs *programs,
		       const struct plan *plan)
{
	const u32 events = programs->opts->extra_events;
	const struct {
		bool wanted;
		const char *what;
	} kinds[] = {
		[POINTS_GC] = { events & EXTRA_GC, "collections" },
		[POINTS_IMPORT] = { events & EXTRA_IMPORT, "imports" },
		[POINTS_COMPILE] = { events & EXTRA_IMPORT, "times of compiling" },
		[POINTS_EXCEPTION] = { events & EXTRA_EXCEPTION, "exceptions" },
		[POINTS_BUILTIN] = { programs->opts->builtins, "builtins" },
	};
	struct probe_set *set = NULL;

	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		scoped(vec__release) point_list points = {};

		if (!kinds[kind].wanted)
			continue;
		if (points__find(binary->fd, plan, kind, &points)) {
			error__prefix("the %s of Python %s cannot be traced", kinds[kind].what,
				      plan->version.text);
			add_shortfall(binary);
			continue;
		}
		if (kind == POINTS_BUILTIN)
			set = add_set(binary, PROBES_CALLS, programs->bpf->progs.on_foreign_site);
		set = set ?: add_set(binary, PROBES_EVENTS, programs->bpf->progs.on_event_site);
		vec__for_each(&points, point)
			add_probe(set, point);
	}
}

static void find_natives(struct binary *binary, struct programs *programs, const char *path,
			 native_function_list *functions)
{
	const pattern_list *patterns = &programs->opts->natives;

	vec__for_each(patterns, pattern) {
		int matches = native_pattern__matches_file(*pattern, path)
				      ? native_functions__find(binary->fd, *pattern, functions)
				      : 0;

		if (matches)
			hashmap__slot(&programs->natives.matched, pattern - patterns->items);
		if (matches < 0) {
			error__prefix("--native %s", *pattern);
			add_shortfall(binary);
		}
	}
}

static void add_natives(struct binary *binary, struct programs *programs, const char *path)
{
	scoped(native_functions__free) native_function_list functions = {};
	struct probe_set *set = NULL;

	find_natives(binary, programs, path, &functions);
	vec__for_each(&functions, function) {
		u32 number = natives__add(&programs->natives, function->name, path);

		if (function->refusal || !number) {
			error__set("%s cannot be traced: %s", function->name,
				   function->refusal ?: "there are too many native functions");
			add_shortfall(binary);
			continue;
		}
		set = set ?: add_set(binary, PROBES_CALLS, programs->bpf->progs.on_foreign_site);
		/* The kernel runs the probes of one instruction in reverse, and it may be both. */
		vec__for_each(&function->exits, exit)
			add_probe(set, &(struct point){ *exit, .role = ROLE_NATIVE_LEAVE,
							.operand.reg = NO_REG });
		add_probe(set, &(struct point){ function->entry, .role = ROLE_NATIVE_ENTER,
						.emulated = true,
						.operand = { NO_REG, .number = (s32)number } });
	}
}

void sites__find(struct binary *binary, struct programs *programs,
		 const struct interpreter *interpreter, const char *path)
{
	const struct tracer_bpf *bpf = programs->bpf;

	if (interpreter) {
		add_calls(binary, if_loaded(bpf->progs.on_call_site), interpreter->plan);
		add_points(binary, programs, interpreter->plan);
	}
	add_natives(binary, programs, path);
	if (interpreter || is_libc(path))
		add_hook(binary, PROBES_FORK, if_loaded(bpf->progs.on_libc_fork), HOOK_FORK);
	if (sites__is_loader(path))
		add_hook(binary, PROBES_LOADER, if_loaded(bpf->progs.on_loader), HOOK_LOADER);
}

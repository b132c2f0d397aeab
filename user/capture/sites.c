// SPDX-License-Identifier: MIT
#include "capture/sites.h"

#include <string.h>

#include "base/text.h"
#include "python/hooks.h"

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
	return if_loaded(programs->bpf->progs.on_libc_fork) && is_libc(path);
}

/* An executable that is the interpreter is found before the loader has mapped its C library. */
bool sites__may_come(const struct programs *programs, const binary_list *binaries)
{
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

void sites__find(struct binary *binary, const struct programs *programs,
		 const struct interpreter *interpreter, const char *path)
{
	const struct tracer_bpf *bpf = programs->bpf;

	if (interpreter)
		add_calls(binary, if_loaded(bpf->progs.on_call_site), interpreter->plan);
	if (interpreter || is_libc(path))
		add_hook(binary, PROBES_FORK, if_loaded(bpf->progs.on_libc_fork), HOOK_FORK);
	if (sites__is_loader(path))
		add_hook(binary, PROBES_LOADER, if_loaded(bpf->progs.on_loader), HOOK_LOADER);
}

// SPDX-License-Identifier: MIT
#include "attach/sites.h"

#include "base/text.h"
#include "python/plan/hold_sites.h"

/* Each is one more link at every site, which is slow to close, and the loader has many sites. */
#define FORK_BREAKS   7
#define LOADER_BREAKS 1

static bool is_named(const char *path, const char *prefix)
{
	return text__starts_with(basename(path), prefix);
}

/* It is the loader and the C library in one. Outside Alpine its first name links to the second. */
bool sites__is_musl(const char *path)
{
	return is_named(path, "ld-musl") || !strcmp(basename(path), "libc.so");
}

bool sites__is_loader(const char *path)
{
	return is_named(path, "ld-") || is_named(path, "ld.so") || sites__is_musl(path);
}

static bool is_libc(const char *path)
{
	return is_named(path, "libc.so") || is_named(path, "libc-") || sites__is_musl(path);
}

static bool wants_libc(const struct programs *programs)
{
	return programs__get(programs, on_libc_fork) || programs__get(programs, on_raw_syscall);
}

bool sites__may_have(const struct programs *programs, const char *path)
{
	return wants_libc(programs) && is_libc(path);
}

/* An executable that is the interpreter is found before the loader has mapped its C library. */
bool sites__may_come(const struct programs *programs, const binary_list *binaries)
{
	vec__for_each(binaries, binary)
		if ((*binary)->has_libc)
			return false;
	return wants_libc(programs);
}

/* The kernel runs the probe first that was attached last. */
static void add_hold_sites(struct binary *binary, enum probe_purpose purpose,
			   struct bpf_program *program, enum hold_site kind, u8 breaks)
{
	scoped(vec__release) address_vec offsets = {};

	if (program && !hold_sites__find(binary->fd, kind, &offsets))
		vec__for_each(&offsets, offset)
			for (u8 left = 0; left <= breaks; left++)
				binary__add_probe(
					binary, purpose, program,
					(struct probe){ *offset,
							.cookie = { .breaks = breaks,
								    .breaks_left = left } });
}

static void add_raw_syscall(struct binary *binary, struct bpf_program *program, enum hold_site kind)
{
	scoped(vec__release) address_vec offsets = {};

	if (!program || hold_sites__find(binary->fd, kind, &offsets))
		return;
	binary__add_probe(
		binary, PROBES_EVENTS, program,
		(struct probe){ offsets.items[0], .cookie.detail = kind == HOLD_AT_PRCTL });
	binary->has_libc = true;
}

void sites__add(struct binary *binary, const struct programs *programs, bool is_interpreter)
{
	bool breaks = programs__get(programs, on_lock_wait);

	if (is_interpreter || is_libc(binary->path)) {
		add_hold_sites(binary, PROBES_FORK, programs__get(programs, on_libc_fork),
			       HOLD_AT_FORK, breaks ? FORK_BREAKS : 0);
		binary->has_libc = binary__probe(binary, PROBES_FORK);
		add_raw_syscall(binary, programs__get(programs, on_raw_syscall), HOLD_AT_PRCTL);
		add_raw_syscall(binary, programs__get(programs, on_raw_syscall), HOLD_AT_SYSCALL);
	}
	if (sites__is_loader(binary->path))
		add_hold_sites(binary, PROBES_LOADER, programs__get(programs, on_loader),
			       HOLD_AT_LOADER, breaks ? LOADER_BREAKS : 0);
}

// SPDX-License-Identifier: MIT
#include "cmd/doctor_plan.h"

#include <fcntl.h>
#include <inttypes.h>

#include "base/error.h"
#include "base/json.h"
#include "elf/elf.h"

static const char *const roles[NR_ROLES] = {
	[ROLE_ENTER] = "enter",		[ROLE_RAISE] = "raise",	  [ROLE_RETURN] = "return",
	[ROLE_YIELD] = "yield",		[ROLE_UNWIND] = "unwind", [ROLE_LEAVE] = "leave",
	[ROLE_CODE_FREE] = "code-free",
};

static int traps_at(const struct probe_site *site)
{
	return site->emulated ? 1 : 2;
}

static void put_json_site(struct json *json, const struct plan *plan, const struct probe_site *site)
{
	json__open_object(json, NULL);
	json__string(json, "role", roles[site->meaning.role]);
	json__string(json, "label", site->label);
	json__uint(json, "address", site->address);
	json__uint(json, "offset", site->offset);
	if (site->semaphore)
		json__uint(json, "semaphore", site->semaphore);
	json__int(json, "traps", traps_at(site));
	json__string(json, "register", isa__register_name(plan->isa, site->meaning.reg));
	json__bool(json, "unlinked", site->meaning.unlinked);
	json__close_object(json);
}

static void put_json(struct strbuf *buf, const char *path, const struct plan *plan)
{
	struct json json = json__open_line(buf, "plan");

	json__string(&json, "file", path);
	json__string(&json, "architecture", plan->isa->name);
	json__string(&json, "version", plan->version.text);
	json__bool(&json, "free_threaded", plan->version.free_threaded);
	json__bool(&json, "debug", plan->version.debug);
	json__bool(&json, "jit", plan->has_jit);
	json__string(&json, "method", plan->source ? probe_source__name(plan->source) : NULL);
	json__open_object(&json, "rejected");
	for (int source = 0; source < NR_SOURCES; source++)
		json__known(&json, probe_source__name(source), plan->rejected[source]);
	json__close_object(&json);
	json__open_array(&json, "sites");
	vec__for_each(&plan->sites, site)
		put_json_site(&json, plan, site);
	json__close_array(&json);
	json__close_line(&json);
}

static void put_sites(struct strbuf *buf, const struct plan *plan)
{
	strbuf__printf(buf, "\n%-10s %-26s %10s %10s %5s  %s\n", "ROLE", "SITE", "ADDRESS",
		       "OFFSET", "TRAPS", "REGISTER");
	vec__for_each(&plan->sites, site)
		strbuf__printf(buf, "%-10s %-26s %#10" PRIx64 " %#10" PRIx64 " %5d  %s%s\n",
			       roles[site->meaning.role], site->label, site->address, site->offset,
			       traps_at(site),
			       isa__register_name(plan->isa, site->meaning.reg) ?: "-",
			       site->meaning.unlinked ? " (unlinked)" : "");
}

static void put_text(struct output *out, const char *path, const struct plan *plan)
{
	struct strbuf *buf = &out->buf;

	strbuf__puts(buf, "File:     ");
	output__put(out, COLOR_NONE, path);
	strbuf__printf(buf, "\nPython:   CPython %s%s%s", plan->version.text,
		       plan->version.free_threaded ? ", free-threaded" : "",
		       plan->version.debug ? ", debug build" : "");
	if (plan->isa != &ARCH_ISA)
		strbuf__printf(buf, ", for %s", plan->isa->name);
	strbuf__puts(buf, "\n");
	if (plan->has_jit)
		strbuf__puts(
			buf,
			"JIT:      built in; where it is switched on, the process is sampled\n");
	strbuf__printf(buf, "Method:   %s\n", probe_source__name(plan->source));
	for (int source = 0; source < NR_SOURCES; source++)
		if (plan->rejected[source])
			strbuf__printf(buf, "Not used: %s: %s\n", probe_source__name(source),
				       plan->rejected[source]);
	if (plan->sites.len)
		put_sites(buf, plan);
}

static int make_plan(const char *path, enum probe_source wish, struct plan **plan)
{
	cleanup(close) int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	cleanup(elf_file__free) struct elf_file *elf = NULL;
	int err;

	if (fd < 0)
		return fail_errno("cannot open %s", path);
	err = elf_file__open_any(fd, &elf) ?: plan__make(elf, wish, plan);
	if (err == -ENOEXEC)
		error__remedy(
			elf ? "if the program is linked to a libpython, name that file instead"
			    : "name the interpreter itself, not a script or a wrapper");
	return err ? fail_within(err, "%s", path) : 0;
}

int doctor__print_plan(const char *path, enum probe_source wish, struct output *out)
{
	cleanup(plan__free) struct plan *plan = NULL;
	int err = make_plan(path, wish, &plan);

	if (err)
		return err;
	if (out->json)
		put_json(&out->buf, path, plan);
	else
		put_text(out, path, plan);
	err = output__flush(out);
	if (err || plan->source != SOURCE_NONE)
		return err;
	error__set("%s: calls cannot be traced%s", path, wish ? " from that source" : "");
	error__remedy(wish ? "leave out --source"
			   : "--sample and dump need no probes in the interpreter");
	return -ENOTSUP;
}

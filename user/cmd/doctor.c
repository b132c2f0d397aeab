// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <inttypes.h>

#include "base/error.h"
#include "base/json.h"
#include "cmd/command.h"
#include "cmd/results.h"
#include "elf/elf.h"
#include "kernel/features.h"
#include "proc/proc.h"
#include "python/plan/plan.h"

struct doctor_args {
	const char *elf;
	struct capture_opts capture;
	struct output_opts output;
};

enum need {
	NEED_NOT,
	NEED_ALWAYS,
	NEED_FOR_PROBES,
	NEED_ONE, /* of the ways to attach */
};

struct check {
	const char *name;
	int (*probe)(void);
	enum need need;
	const char *purpose;
};

static const struct check checks[] = {
	{ "bpf", features__bpf, NEED_ALWAYS, "every capture" },
	{ "btf", features__btf, NEED_ALWAYS, "every capture" },
	{ "kernel-reads", features__kernel_reads, NEED_ALWAYS, "every capture" },
	{ "proc", proc__check_namespace, NEED_ALWAYS, "finding processes" },
	{ "sleepable-uprobes", features__sleepable_uprobes, NEED_FOR_PROBES,
	  "exact calls, and other probes" },
	{ "multi-links", features__multi_links, NEED_ONE, "exact calls, with a quick detach" },
	{ "perf-uprobes", features__perf_uprobes, NEED_ONE, "exact calls without multi links" },
	{ "timers", features__sampling, NEED_NOT, "--sample, top, watch and stalls" },
	{ "watchpoints", features__watchpoints, NEED_NOT, "watch without probing every call" },
	{ "other-users", features__other_users, NEED_NOT, "processes that are not your own" },
	{ "replaced-files", features__replaced_files, NEED_NOT, "a libpython that was upgraded" },
	{ "priority", features__priority, NEED_NOT, "bursts of new processes" },
	{ "kernel-symbols", features__kernel_symbols, NEED_NOT, "naming kernel frames" },
};

static void put_check_json(struct strbuf *buf, const struct check *check, int err)
{
	struct json json = json__open_line(buf, "check");

	json__string(&json, "name", check->name);
	json__bool(&json, "ok", !err);
	json__string(&json, "needed_for", check->purpose);
	if (err) {
		json__string(&json, "reason", error__message());
		json__string(&json, "remedy", error__remedy_text());
	}
	json__close_line(&json);
}

static void put_check_text(struct output *out, const struct check *check, int err)
{
	output__put(out, err ? COLOR_RED : COLOR_GREEN, err ? "no " : "ok ");
	strbuf__printf(&out->buf, " %-18s for %s\n", check->name, check->purpose);
	if (err)
		strbuf__printf(&out->buf, "      %s\n", error__message());
	if (err && *error__remedy_text())
		strbuf__printf(&out->buf, "      %s\n", error__remedy_text());
}

/* Prints every check, and fails if calls cannot be traced here. */
static int print_system(struct output *out)
{
	bool lacking = false, loadable = true, attachable = false;
	int err;

	for (const struct check *check = checks; check < checks + ARRAY_SIZE(checks); check++) {
		err = check->probe();
		lacking = lacking || (err && check->need == NEED_ALWAYS);
		loadable = loadable && !(err && check->need == NEED_FOR_PROBES);
		attachable = attachable || (!err && check->need == NEED_ONE);
		if (out->json)
			put_check_json(&out->buf, check, err);
		else
			put_check_text(out, check, err);
	}
	err = output__flush(out);
	if (err || (loadable && attachable && !lacking))
		return err;
	return fail(-ENOTSUP, lacking ? "nothing can be traced here; recordings can be read"
				      : "calls cannot be probed here; --sample needs no uprobes");
}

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

static void put_plan_json(struct strbuf *buf, const char *path, const struct plan *plan)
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

static void put_plan_text(struct output *out, const char *path, const struct plan *plan)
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

/* Fails with -ENOTSUP, after printing the plan, if it has no source of calls. */
static int print_plan(const char *path, enum probe_source wish, struct output *out)
{
	cleanup(plan__free) struct plan *plan = NULL;
	int err = make_plan(path, wish, &plan);

	if (err)
		return err;
	if (out->json)
		put_plan_json(&out->buf, path, plan);
	else
		put_plan_text(out, path, plan);
	err = output__flush(out);
	if (err || plan->source != SOURCE_NONE)
		return err;
	error__set("%s: calls cannot be traced%s", path, wish ? " from that source" : "");
	error__remedy(wish ? "leave out --source"
			   : "--sample and dump need no probes in the interpreter");
	return -ENOTSUP;
}

static int examine(const struct doctor_args *args, struct output *out)
{
	if (!args->elf)
		return print_system(out);
	return print_plan(args->elf, args->capture.source, out);
}

static int run_doctor(void *opaque, const char *command_line)
{
	const struct doctor_args *args = opaque;
	struct results results = {};

	if ((args->elf && results__check_distinct(&args->output, args->elf)) ||
	    results__open(&results, &args->output, NULL) ||
	    results__finish(&results, true, examine(args, &results.out)))
		return command__failure();
	return EXIT_SUCCESS;
}

static const struct option doctor_options[] = {
	{ OPTION("elf", 0, "ELF", path, struct doctor_args, elf), .operand = true,
	  .help = "An interpreter or a libpython, to print its probe plan" },
	{},
};

static const struct option_group groups[] = {
	{ "Arguments", .options = doctor_options },
	{ CAPTURE_GROUP(struct doctor_args, capture), .only = "source", .needs = "elf" },
	{ OUTPUT_GROUP(struct doctor_args, output), .only = "output json" },
	{},
};

static const struct example examples[] = {
	{ "sudo pybpftrace doctor", "See what this kernel and these privileges allow" },
	{ "pybpftrace doctor /usr/bin/python3",
	  "See where the probes would go in this interpreter" },
	{},
};

const struct command doctor_command = {
	.name = "doctor",
	.usage = "[OPTIONS] [ELF]",
	.summary = "Say what can be traced here, and how",
	.description =
		"Tries what tracing needs of the kernel and of your privileges, and gives the remedy for what is missing. "
		"For an interpreter, prints its version and its probe plan: the method, each "
		"probe site, and why the other methods are not used. It only reads the file.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct doctor_args),
	.run = run_doctor,
};

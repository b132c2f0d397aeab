// SPDX-License-Identifier: MIT
#include "base/error.h"
#include "base/json.h"
#include "cmd/command.h"
#include "cmd/doctor_plan.h"
#include "cmd/results.h"
#include "kernel/features.h"
#include "proc/proc.h"
#include "view/output.h"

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

static void put_json(struct strbuf *buf, const struct check *check, int err)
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

static void put_text(struct output *out, const struct check *check, int err)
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
			put_json(&out->buf, check, err);
		else
			put_text(out, check, err);
	}
	err = output__flush(out);
	if (err || (loadable && attachable && !lacking))
		return err;
	return fail(-ENOTSUP, lacking ? "nothing can be traced here; recordings can be read"
				      : "calls cannot be probed here; --sample needs no uprobes");
}

static int examine(const struct doctor_args *args, struct output *out)
{
	if (!args->elf)
		return print_system(out);
	return doctor__print_plan(args->elf, args->capture.source, out);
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

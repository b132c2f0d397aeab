// SPDX-License-Identifier: MIT

#include "attach/containers.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "cmd/census.h"
#include "cmd/command.h"
#include "elf/elf.h"
#include "proc/proc.h"
#include "python/live/live.h"
#include "view/table.h"

/* In text; JSON has the whole command line. */
#define COMMAND_WIDTH 100

#define JIT_REASON \
	"the JIT is on, so it would be sampled; for exact calls, start it with PYTHON_JIT=0"

struct description {
	u32 pid;
	const char *version, *method; /* each may be NULL */
	struct strbuf executable, command, build, reason;
	struct placement placement;
};

static void description__free(struct description *description)
{
	strbuf__free(&description->executable);
	strbuf__free(&description->command);
	strbuf__free(&description->build);
	strbuf__free(&description->reason);
	placement__free(&description->placement);
}

static void put_rejections(const struct plan *plan, struct strbuf *reason)
{
	strbuf__puts(reason, "its calls cannot be probed, so use --sample");
	for (enum probe_source source = SOURCE_USDT; source < NR_SOURCES; source++)
		if (plan->rejected[source])
			strbuf__printf(reason, "; %s: %s", probe_source__name(source),
				       plan->rejected[source]);
}

/* An executable names its loader, or needs no bias. */
static bool is_executable(const struct py_process *process)
{
	cleanup(elf_file__free) struct elf_file *elf = NULL;

	return !process->bias ||
	       (!elf_file__open(process->interpreter->fd, &elf) && elf_file__interp(elf));
}

static void describe_python(const struct py_process *process, struct description *description)
{
	const struct plan *plan = process->interpreter->plan;
	bool jit = py_process__jit_enabled(process);

	description->version = plan->version.text;
	strbuf__printf(&description->build, "%s%s%s%s",
		       is_executable(process) ? "static" : "shared",
		       plan->version.free_threaded ? ",free-threaded" : "",
		       plan->version.debug ? ",debug" : "", jit ? ",jit" : "");
	if (jit)
		strbuf__puts(&description->reason, JIT_REASON);
	else if (plan->source == SOURCE_NONE)
		put_rejections(plan, &description->reason);
	else
		description->method = probe_source__name(plan->source);
}

static struct description describe(const struct census_entry *entry)
{
	struct description description = { .pid = entry->process.pid };

	proc__executable(description.pid, &description.executable);
	description.placement = containers__place(description.pid);
	census_entry__put_command(entry, &description.command);
	if (entry->reason)
		strbuf__puts(&description.reason, entry->reason);
	else
		describe_python(&entry->process, &description);
	return description;
}

static int print_json(const struct census *census, struct output *out)
{
	vec__for_each(&census->entries, entry) {
		scoped(description__free) struct description process = describe(entry);
		struct json json = json__open_line(&out->buf, "process");

		json__uint(&json, "pid", process.pid);
		json__string(&json, "version", process.version);
		json__string(&json, "executable", process.executable.data);
		json__string(&json, "build", process.build.data);
		json__string(&json, "command", strbuf__str(&process.command));
		if (process.method)
			json__string(&json, "method", process.method);
		else
			json__string(&json, "reason", process.reason.data);
		placement__put_json(&json, &process.placement);
		json__close_line(&json);
	}
	return output__flush(out);
}

static int print_text(const struct census *census, struct output *out)
{
	static const struct column columns[] = {
		{ "pid", "PID", COLUMN_ID, 0 },	      { "version", "VERSION", COLUMN_TEXT, 0 },
		{ "build", "BUILD", COLUMN_TEXT, 0 }, { "method", "METHOD", COLUMN_TEXT, 0 },
		{ "in", "IN", COLUMN_TEXT, 0 },	      { "command", "COMMAND", COLUMN_TEXT, 0 },
	};
	cleanup(table__free) struct table *table = table__new(columns, ARRAY_SIZE(columns));
	scoped(strbuf__free) struct strbuf notes = {};
	int err;

	vec__for_each(&census->entries, entry) {
		scoped(description__free) struct description process = describe(entry);
		scoped(strbuf__free) struct strbuf home = {};

		placement__put_short(&home, &process.placement);
		if (process.command.len > COMMAND_WIDTH) {
			strbuf__truncate(&process.command,
					 text__clip(process.command.data, COMMAND_WIDTH));
			strbuf__puts(&process.command, "...");
		}
		table__add(table, (union cell[]){ { .number = process.pid },
						  { .text = process.version ?: "-" },
						  { .text = process.build.data ?: "-" },
						  { .text = process.method ?: "none" },
						  { .text = home.len ? home.data : "-" },
						  { .text = process.command.data } });
		if (!process.method) {
			strbuf__printf(&notes, "%s%u: ", notes.len ? "" : "\n", process.pid);
			text__put_printable(&notes, process.reason.data);
			strbuf__putc(&notes, '\n');
		}
	}
	err = table__print(table, out);
	strbuf__puts(&out->buf, strbuf__str(&notes));
	return err ?: output__flush(out);
}

static int print(const struct census *census, struct output *out)
{
	if (!census->entries.len) {
		notify("no Python process was found");
		return 0;
	}
	return out->json ? print_json(census, out) : print_text(census, out);
}

static int run_ps(void *args, const char *command_line)
{
	return census__run(args, print);
}

static const struct option_group groups[] = { CENSUS_GROUPS(NULL), {} };

static const struct example examples[] = {
	{ "sudo pybpftrace ps", "List every Python process" },
	{ "sudo pybpftrace ps -p 1200 --json", "List a supervisor's workers, for a script" },
	{},
};

const struct command ps_command = {
	.name = "ps",
	.usage = "[OPTIONS] [TARGET]",
	.summary = "List Python processes, and how each would be traced",
	.description =
		"Lists the processes that have CPython loaded, whatever they are called: its "
		"version, its build, its container or unit, and the method by which calls would be "
		"traced, or why they cannot be. The target defaults to -a. Nothing is attached.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct census_args),
	.run = run_ps,
};

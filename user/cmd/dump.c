// SPDX-License-Identifier: MIT
#include "base/alloc.h"
#include "base/error.h"
#include "cmd/command.h"
#include "cmd/dump/result.h"
#include "decode/native_dump.h"

struct dump_args {
	struct census_args census;
	struct frame_details details;
	bool tasks, native_stacks;
};

static void dumped_process__free(struct dumped_process *process)
{
	process_snapshot__free(&process->snapshot);
	task_list__free(&process->tasks);
	free(process);
}

DEFINE_CLEANUP(struct dumped_process *, dumped_process__free)

static void dump_result__free(struct dump_result *result)
{
	hang__free(&result->hang);
	vec__free_with(&result->processes, dumped_process__free_guard);
}

static int add_process(struct dump_result *result, const struct dump_args *args,
		       const struct census_entry *entry, struct thread_visitor *visitor)
{
	cleanup(dumped_process__free) struct dumped_process *process = xnew(struct dumped_process);
	int err;

	process->entry = entry;
	process->snapshot.visitor = visitor;
	process->snapshot.details = process->tasks.details = args->details;
	err = entry->reason ? fail(-ENOTSUP, "%s", entry->reason)
			    : process_snapshot__take(&process->snapshot, &entry->process);
	if (!err && args->tasks)
		err = task_list__take(&process->tasks, &entry->process);
	if (err)
		return fail_within(err, "cannot dump %u", entry->process.pid);
	hang__add(&result->hang, &process->snapshot);
	vec__push(&result->processes, take(process));
	return 0;
}

static void put_text(const struct dump_result *result, struct output *out)
{
	dump_result__put_findings(result, out);
	vec__for_each(&result->processes, process) {
		strbuf__puts(&out->buf, process == result->processes.items ? "" : "\n");
		dumped_process__put_text(*process, &result->hang, out);
	}
}

static int dump(const struct census *census, struct output *out)
{
	const struct dump_args *args = container_of(census->args, struct dump_args, census);
	cleanup(native_dump__free) struct thread_visitor *visitor =
		args->native_stacks ? native_dump__new() : NULL;
	scoped(dump_result__free) struct dump_result result = {};

	if (!census->entries.len)
		return fail(-ESRCH, "no Python process was found");
	vec__for_each(&census->entries, entry)
		hang__expect(&result.hang, entry->process.pid);
	vec__for_each(&census->entries, entry) {
		int err = add_process(&result, args, entry, visitor);

		if (err && !result.processes.len && entry == vec__last(&census->entries))
			return err;
		if (err)
			error__print();
	}
	hang__explain(&result.hang);
	(out->json ? dump_result__put_json : put_text)(&result, out);
	return output__flush(out);
}

static int run_dump(void *data, const char *command_line)
{
	struct dump_args *args = data;

	args->census.wish = SOURCE_UNWANTED;
	return census__run(&args->census, dump);
}

static const struct option options[] = {
	{ OPTION("args", 0, NULL, flag, struct dump_args, details.arguments),
	  .help = "Show each call's arguments: None, bool, int, float, the start of str and "
		  "bytes, and the type of anything else" },
	{ OPTION("locals", 0, NULL, flag, struct dump_args, details.locals),
	  .help = "Show each call's local variables, with containers and objects one level deep" },
	{ OPTION("tasks", 0, NULL, flag, struct dump_args, tasks),
	  .help = "Also list each asyncio task, with its chain of awaits and who awaits it, and each suspended greenlet" },
	{ OPTION("native-stacks", 0, NULL, flag, struct dump_args, native_stacks),
	  .help = "Merge native and kernel frames into the stacks" },
	{},
};

static const struct option_group groups[] = {
	CENSUS_GROUPS("pid all cgroup"),
	{ .options = options },
	{},
};

static const struct example examples[] = {
	{ "sudo pybpftrace dump -p 1200", "See what a hung service and its workers wait for" },
	{ "sudo pybpftrace dump -p 1200 --tasks", "Find the asyncio task that is stuck" },
	{ "sudo pybpftrace dump -a --json", "Every Python thread of the machine, for a script" },
	{},
};

const struct command dump_command = {
	.name = "dump",
	.usage = "[OPTIONS] TARGET",
	.summary = "Print every thread's stack, and what it waits for",
	.description =
		"Prints any deadlock first. Then it prints each Python thread's name, its state, whether it holds the GIL, what it waits for and who holds that, and its "
		"stack with lines, the innermost call last. The target is not paused, and "
		"nothing is attached to it.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct dump_args),
	.run = run_dump,
};

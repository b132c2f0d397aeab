// SPDX-License-Identifier: MIT
#include "cmd/command.h"

#include "base/error.h"
#include "cmd/run.h"

#define FOR_EACH_COMMAND(X) \
	X(trace)            \
	X(record)           \
	X(replay)           \
	X(report)           \
	X(graph)            \
	X(tui)              \
	X(export)           \
	X(info)             \
	X(top)              \
	X(watch)            \
	X(dump)             \
	X(crash)            \
	X(mem)              \
	X(agent)            \
	X(ps)               \
	X(doctor)           \
	X(completion)       \
	X(help)

#define DECLARE_COMMAND(name) extern const struct command name##_command;
#define LIST_COMMAND(name)    &name##_command,

FOR_EACH_COMMAND(DECLARE_COMMAND)
const struct command *const commands[] = { FOR_EACH_COMMAND(LIST_COMMAND) NULL };

const struct command *command__find(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (!strcmp((*command)->name, name))
			return *command;
	return NULL;
}

int command__failure(void)
{
	error__print();
	return EXIT_FAILURE;
}

int command__misuse(const char *name)
{
	if (!*error__remedy_text())
		error__remedy("see 'pybpftrace %s%s--help'", name ?: "", name ? " " : "");
	error__print();
	return EXIT_USAGE;
}

int command__run(const struct command *command, void *args, const char *command_line)
{
	if (command->prepare && command->prepare(args))
		return command__misuse(command->name);
	return command->print ? run__print(args, command_line, command->print)
			      : command->run(args, command_line);
}

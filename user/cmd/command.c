// SPDX-License-Identifier: MIT
#include "cmd/command.h"

#include <string.h>

#include "base/error.h"

extern const struct command trace_command;
extern const struct command record_command;
extern const struct command replay_command;
extern const struct command report_command;
extern const struct command graph_command;
extern const struct command tui_command;
extern const struct command export_command;
extern const struct command info_command;
extern const struct command top_command;
extern const struct command completion_command;
extern const struct command crash_command;
extern const struct command doctor_command;
extern const struct command dump_command;
extern const struct command help_command;
extern const struct command ps_command;
extern const struct command watch_command;
extern const struct command mem_command;
extern const struct command agent_command;

/* clang-format off */
const struct command *const commands[] = {
	&trace_command,
	&record_command,
	&replay_command,
	&report_command,
	&graph_command,
	&tui_command,
	&export_command,
	&info_command,
	&top_command,
	&watch_command,
	&dump_command,
	&crash_command,
	&mem_command,
	&agent_command,
	&ps_command,
	&doctor_command,
	&completion_command,
	&help_command,
	NULL,
};
/* clang-format on */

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

// SPDX-License-Identifier: MIT
/* Parses the input, a word to a line, as the arguments of every command. None is run. */
#include <string.h>

#include "base/alloc.h"
#include "base/vec.h"
#include "cmd/command.h"
#include "cmd/options/parse.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	cleanup(free) char *text = xstrndup((const char *)data, size);
	scoped(vec__release) VEC(char *) argv = {};

	for (char *rest = text; rest;)
		vec__push(&argv, strsep(&rest, "\n"));
	vec__push(&argv, NULL);

	for (const struct command *const *command = commands; *command; command++) {
		cleanup(free) void *args = xcalloc(1, (*command)->args_size);
		int result = parse__arguments((*command)->groups, argv.items, args);

		if (result && result != -EINVAL && result != PARSE_WANTS_HELP)
			abort();
		parse__release((*command)->groups, args);
	}
	return 0;
}

// SPDX-License-Identifier: MIT
/*
 * Runs the commands that read a recording. The input's first byte picks the command line. The rest
 * is a file if it begins like one. Otherwise it is chunks in the clear, each a kind, two times and
 * a size as varints before its payload; these are compressed and checksummed here, since no
 * mutation would get past the checksums.
 */
#include <string.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/reader.h"
#include "base/vec.h"
#include "cmd/command.h"
#include "cmd/options/parse.h"
#include "store/digest.h"

#define FIRST_BYTE_OF_FILE 0x89

static const char *const command_lines[] = {
	"replay",
	"replay --json",
	"replay --nest-libcall --srcline --color=always -t 50ns",
	"replay --no-libcall -F main -N sqlite* -D 3",
	"replay -H main --tid 41200 -r 600ns~15us",
	"report --srcline -s self",
	"report --by process --json",
	"report --by syscall -F main",
	"report --by wait",
	"report --by gil",
	"report --by gc",
	"report --by import",
	"graph -r 10us~",
	"graph --json -F json.*",
	"graph --merge --min-percent 5 --own json",
	"report --no-libcall",
	"info",
	"info --json",
	"export --format perfetto",
	"export --format chrome",
	"export --format flamegraph",
	"export --format folded",
	"export --format speedscope",
	"export --format pprof",
	"export --format pstats",
};

static void write_chunks(int fd, struct reader *input)
{
	scoped(chunk_writer__free) struct chunk_writer writer = { .fd = fd };

	while (reader__left(input)) {
		struct chunk chunk = { .header.events = UINT32_MAX };
		struct chunk digest = {};
		size_t size;

		chunk.header.kind = reader__varint(input);
		chunk.header.first_ts = reader__varint(input);
		chunk.header.last_ts = reader__varint(input);
		size = reader__varint(input);
		size = MIN(size, reader__left(input));
		strbuf__put(&chunk.payload, reader__bytes(input, size), size);
		if (chunk.header.kind == CHUNK_EVENTS && digest__make(&chunk, &digest))
			chunk_writer__put(&writer, &digest);
		chunk_writer__put(&writer, &chunk);
		strbuf__free(&chunk.payload);
		strbuf__free(&digest.payload);
	}
}

static void run(const char *command_line, int fd)
{
	cleanup(free) char *line = xasprintf("%s -i /dev/fd/%d -o /dev/null", command_line, fd);
	scoped(vec__release) VEC(char *) argv = {};
	cleanup(free) void *args = NULL;
	const struct command *command;

	for (char *rest = line; rest;)
		vec__push(&argv, strsep(&rest, " "));
	vec__push(&argv, NULL);
	command = command__find(argv.items[0]);
	args = xcalloc(1, command->args_size);
	if (parse__arguments(command->groups, argv.items + 1, args) ||
	    command__run(command, args, command_line) == EXIT_USAGE)
		abort();
	parse__release(command->groups, args);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	cleanup(close) int fd = memfd_create("recording", MFD_CLOEXEC);
	struct reader input = reader__of(data, size);
	u8 choice = reader__u8(&input);

	if (size < 2 || data[1] != FIRST_BYTE_OF_FILE)
		write_chunks(fd, &input);
	else if (write(fd, input.at, reader__left(&input)) < 0)
		abort();
	run(command_lines[choice % ARRAY_SIZE(command_lines)], fd);
	return 0;
}

// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "cmd/command.h"
#include "cmd/run.h"
#include "proc/output.h"
#include "store/recorder.h"

/*
 * The file is opened before the capture starts, so that a bad path launches nothing. An earlier
 * recording is moved aside only once something is captured, so that no other run displaces it.
 */
struct destination {
	const char *path;
	char *interim; /* its name until then, if `path` is taken */
	bool created;
	int fd;
};

struct record_args {
	struct run_opts run;
	struct destination file;
};

static const char *last_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static bool holds_earlier_file(const char *path)
{
	struct stat status;

	if (text__starts_with(path, "/dev/std") || text__starts_with(path, "/dev/fd/") ||
	    text__starts_with(path, "/proc/"))
		return false;
	return !stat(path, &status) && S_ISREG(status.st_mode);
}

static int destination__open(struct destination *file, const char *path)
{
	struct stat status;

	file->path = strcmp(path, "-") ? path : "/dev/stdout";
	if (holds_earlier_file(file->path))
		file->interim = xasprintf("%s.%d.new", path, getpid());
	path = file->interim ?: file->path;
	file->created = lstat(path, &status);
	file->fd = output__open(path);
	file->created &= file->fd >= 0;
	return MIN(file->fd, 0);
}

/*
 * The directory that the open file lies in. Going by the path again would let someone who can
 * change a part of it have root rename or remove a file elsewhere.
 */
static int destination__directory(const struct destination *file)
{
	const char *path = file->interim ?: file->path;
	cleanup(free) char *parent = xstrdup(path);
	cleanup(close) int directory = open(dirname(parent), O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct stat named, own;

	if (directory < 0 || fstatat(directory, last_name(path), &named, AT_SYMLINK_NOFOLLOW) ||
	    fstat(file->fd, &own) || named.st_dev != own.st_dev || named.st_ino != own.st_ino)
		return fail(-ESTALE, "%s was moved while it was being written", path);
	return take_fd(&directory);
}

static int destination__commit(struct destination *file)
{
	const char *name = last_name(file->path);
	cleanup(free) char *old = xasprintf("%s.old", name);
	cleanup(close) int directory = -1;

	if (file->interim) {
		directory = destination__directory(file);
		if (directory < 0)
			return directory;
		if (renameat(directory, name, directory, old) ||
		    renameat(directory, last_name(file->interim), directory, name))
			return fail_errno("cannot keep the earlier %s as %s", file->path, old);
	}
	file->created = false;
	return 0;
}

static void destination__close(struct destination *file)
{
	cleanup(close) int directory = file->created ? destination__directory(file) : -1;

	if (directory >= 0)
		unlinkat(directory, last_name(file->interim ?: file->path), 0);
	close_guard(&file->fd);
	free(file->interim);
}

static int check_destination(const struct destination *file, const struct target *target)
{
	struct stat own, shared;

	if (isatty(file->fd))
		return fail(-EINVAL, "will not write a recording to a terminal");
	if (target->command && !fstat(file->fd, &own) && !fstat(STDOUT_FILENO, &shared) &&
	    own.st_dev == shared.st_dev && own.st_ino == shared.st_ino && !S_ISCHR(own.st_mode))
		return fail(-EINVAL, "will not write a recording to the launched command's stdout");
	return 0;
}

/* Steps until the recording has earned its name, or to the end. */
static int earn_name(struct run *run, struct destination *file)
{
	int result = 1;

	while (file->interim && !run__has_results(run)) {
		if (result <= 0)
			return result;
		result = run__step(run);
	}
	return destination__commit(file) ?: MIN(result, 0);
}

static int record(struct run *run)
{
	struct destination *file = &container_of(run->opts, struct record_args, run)->file;
	struct stat status;
	int err = destination__open(file, run->opts->output.path ?: DEFAULT_RECORDING)
			  ?: check_destination(file, &run->opts->capture.target);

	if (err)
		return err;
	/* A reader pairs for itself; only a filter needs it done now. */
	run->unpaired = filter__is_empty(&run->filter);
	err = run__start(run, recorder__new(run->catalog, file->fd))
		      ?: earn_name(run, file) ?: run__drain(run);
	if (!err && file->created)
		notify("there are no results, so %s is left as it was", file->path);
	else if (!err && !fstat(file->fd, &status) && S_ISREG(status.st_mode))
		notify("wrote %s, %s", file->path, units__size(status.st_size).text);
	return err;
}

static int run_record(void *opaque, const char *command_line)
{
	struct record_args *args = opaque;
	int status;

	args->file.fd = -1;
	status = run__command(&args->run, command_line, record);
	destination__close(&args->file);
	return status;
}

static const struct option record_options[] = {
	{ OPTION("output", 'o', "FILE", new_recording, struct output_opts, path),
	  .help = "The file to write; the default is " DEFAULT_RECORDING
		  ". An earlier one is kept as FILE.old" },
	{},
};

static const struct option_group groups[] = {
	{ TARGET_GROUP(struct record_args, run.capture.target), .required = ANY_TARGET },
	{ CAPTURE_GROUP(struct record_args, run.capture) },
	{ FILTER_GROUP(struct record_args, run.filter) },
	{ GROUP("Output", record_options, struct record_args, run.output) },
	{},
};

static const struct example examples[] = {
	{ "sudo pybpftrace record -- python3 script.py", "Record every call of a script" },
	{ "sudo pybpftrace record -p 4120 --sample -d 5m -o api.data",
	  "Sample a server for five minutes" },
	{},
};

const struct command record_command = {
	.name = "record",
	.usage = "[OPTIONS] TARGET",
	.summary = "Write a recording",
	.description =
		"Writes the target's events to one self-contained file, which replay, report, "
		"graph, tui, export and info read on any machine, without privileges.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct record_args),
	.run = run_record,
};

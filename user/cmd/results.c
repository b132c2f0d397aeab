// SPDX-License-Identifier: MIT
#include "cmd/results.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/error.h"
#include "proc/account.h"
#include "proc/output.h"
#include "store/chunk.h"

#define DEFAULT_PAGER	  "command -v less >/dev/null && exec less; exec cat"
#define LESS_OPTIONS	  "FRX" /* no paging if it fits; colours; leave it on the screen */
#define STATUS_CANNOT_RUN 126
#define MAX_HELD	  (16 << 20)

static bool is_capable_terminal(FILE *file)
{
	return isatty(fileno(file)) && strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

static bool wants_color(enum color_choice choice, FILE *file)
{
	if (choice != COLOR_AUTO)
		return choice == COLOR_ALWAYS;
	return !*(getenv("NO_COLOR") ?: "") && is_capable_terminal(file);
}

static int check_not_recording(const char *path, int earlier)
{
	cleanup(free) char *same = xasprintf("/proc/self/fd/%d", earlier);
	cleanup(close) int fd = open(same, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || !chunk__has_magic(fd))
		return 0;
	error__set("will not overwrite %s: it is a recording", path);
	error__remedy("to read it, name it with -i; otherwise remove it, or choose another path");
	return -EEXIST;
}

static int open_file(struct results *results, const char *path, FILE **file)
{
	cleanup(close) int earlier = -1;
	cleanup(close) int fd = output__open_sparing(path, &earlier);
	int err = earlier >= 0 ? check_not_recording(path, earlier) : MIN(fd, 0);

	if (err)
		return err;
	*file = fdopen(fd, "w");
	if (!*file)
		return fail_errno("cannot write %s", path);
	take_fd(&fd);
	results->spared = earlier >= 0 ? path : NULL;
	results->earlier = take_fd(&earlier);
	return 0;
}

int results__open(struct results *results, const struct output_opts *opts,
		  const struct display_opts *display)
{
	FILE *file = stdout;
	int err = opts->path && strcmp(opts->path, "-") != 0 ? open_file(results, opts->path, &file)
							     : 0;

	if (err)
		return err;
	results->out = (struct output){
		.file = file,
		.json = opts->json,
		.color = !opts->json && wants_color(display ? display->color : COLOR_AUTO, file),
		.srcline = display && display->srcline,
		.wall_clock = display && display->wall_clock,
	};
	return 0;
}

int results__commit(struct results *results, bool worthwhile)
{
	struct output *out = &results->out;
	off_t held;
	int err;

	if (!results->spared)
		return 0;
	held = ftello(out->file) + (off_t)out->buf.len;
	if (held <= (worthwhile ? 0 : MAX_HELD))
		return 0;
	err = output__replace(results->spared, fileno(out->file), results->earlier);
	results->spared = NULL;
	close_guard(&results->earlier);
	return err;
}

int results__check_distinct(const struct output_opts *opts, const char *input)
{
	struct stat from, to;

	if (opts->path && !stat(opts->path, &to) && !stat(input, &from) && S_ISREG(to.st_mode) &&
	    from.st_dev == to.st_dev && from.st_ino == to.st_ino)
		return fail(-EINVAL, "will not write to %s: it is the recording being read",
			    opts->path);
	return 0;
}

void results__page(struct results *results)
{
	const char *pager = getenv("PYBPFTRACE_PAGER") ?: getenv("PAGER") ?: DEFAULT_PAGER;
	FILE *pipe;
	uid_t uid;
	gid_t gid;

	/* A pager can start a shell, which is more than sudo may have been meant to allow. */
	if (results->out.file != stdout || !is_capable_terminal(stdout) || !*pager ||
	    account__sudo_user(&uid, &gid))
		return;
	setenv("LESS", LESS_OPTIONS, false);
	pipe = popen(pager, "we"); /* NOLINT(cert-env33-c): PAGER is a shell command by custom */
	if (!pipe)
		return;
	/* Ctrl-C is the pager's now; quitting it closes the pipe, which ends the command. */
	signal(SIGINT, SIG_IGN);
	results->out.file = pipe;
	results->paged = true;
}

bool results__go_to_disk(const struct results *results)
{
	struct stat status;

	return !fstat(fileno(results->out.file), &status) && S_ISREG(status.st_mode);
}

int results__check_reader(const struct results *results)
{
	struct pollfd state = { .fd = results->out.file ? fileno(results->out.file) : -1 };

	return poll(&state, 1, 0) > 0 && state.revents & POLLERR ? -EPIPE : 0;
}

static int close_pager(FILE *pipe)
{
	int status = pclose(pipe);

	if (status < 0 || !WIFEXITED(status) || WEXITSTATUS(status) < STATUS_CANNOT_RUN)
		return 0;
	error__set("cannot run the pager");
	error__remedy("set PAGER to another, or give --no-pager");
	return -ENOENT;
}

int results__close(struct results *results)
{
	FILE *file = results->out.file;
	int err = file ? output__flush(&results->out) : 0;

	output__free(&results->out);
	results->out.file = NULL;
	if (results->spared) {
		notify("there are no results, so %s is left as it was", take(results->spared));
		close_guard(&results->earlier);
	}
	if (results->paged)
		return close_pager(file) ?: err;
	if (file && file != stdout && fclose(file) && !err)
		return fail_errno("cannot write the output");
	return err;
}

int results__finish(struct results *results, bool worthwhile, int err)
{
	struct first_error first = {};

	first_error__keep(&first, err);
	first_error__keep(&first, results__commit(results, worthwhile));
	first_error__keep(&first, results__close(results));
	return first_error__restore(&first);
}

// SPDX-License-Identifier: MIT
#include "cmd/options/diff.h"

#include <ctype.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"

static bool is_stretch(const char *text)
{
	const char *start = text__skip_blanks(text);

	if (!access(text, F_OK) || strstr(text, ".data"))
		return false;
	if (isdigit((u8)*start) && !start[strspn(start, "0123456789.-numsh ")])
		return true;
	return (strchr(text, '~') && !text__starts_with(text, "~/")) ||
	       (strchr(text, ':') && (isdigit((u8)*start) || *start == '['));
}

static int parse(const struct option *option, const char *text, void *field)
{
	struct diff_opts *diff = field;
	int err;

	if (!is_stretch(text)) {
		diff->path = xstrdup(text);
		return *text ? 0 : fail(-EINVAL, "the value is empty");
	}
	err = time_range__parse(&diff->range, text);
	if (!err && !diff_opts__is_stretch(diff))
		return fail(-EINVAL, "'%s' is the whole recording", text);
	return err;
}

static void release(void *field)
{
	free((void *)((struct diff_opts *)field)->path);
}

const struct option_type option_diff = { parse, release, .hint = HINT_FILE,
					 .goes_on = time_range__goes_on };

static bool can_be_read_twice(const char *input)
{
	struct stat status;

	return !input ||
	       (strcmp(input, "-") != 0 && (stat(input, &status) || S_ISREG(status.st_mode)));
}

int diff_opts__split(const struct diff_opts *diff, struct run_opts *before, struct run_opts *after)
{
	*after = (struct run_opts){ .input = diff->path,
				    .filter = before->filter,
				    .measured = before->measured };
	if (!diff_opts__is_stretch(diff))
		return 0;
	if (!can_be_read_twice(before->input))
		return fail(
			-EINVAL,
			"--diff of two stretches reads the recording twice, so it needs a file");
	after->input = before->input = before->input ?: DEFAULT_RECORDING;
	after->filter.range = diff->range;
	if (!time_range__is_given(&before->filter.range)) {
		before->filter.range = diff->range;
		before->filter.range.preceding = true;
	}
	return 0;
}

static struct time_span stretch_of(const struct run *run)
{
	return time_range__within(&run->filter.range, run->summary->start.unix_time_ns,
				  summary__duration_ns(run->summary));
}

int diff__measure(const struct run *run, const char *role, u64 *length_ns)
{
	struct time_span stretch = stretch_of(run);
	u64 start_ns = run->summary->start.unix_time_ns;
	u64 duration_ns = summary__duration_ns(run->summary);

	*length_ns = stretch.to_ns - stretch.from_ns;
	if (*length_ns)
		return 0;
	error__set("the recording has nothing of the stretch %s", role);
	error__remedy("it lasts %s, from %s to %s", units__short_time(duration_ns).text,
		      time_of_day__dated_text(start_ns).text,
		      time_of_day__dated_text(start_ns + duration_ns).text);
	return -ERANGE;
}

void diff__notify(const struct run *run, const char *role)
{
	struct time_span stretch = stretch_of(run);
	u64 start_ns = run->summary->start.unix_time_ns;

	notify("%s: %s~%s, %s", role, time_of_day__text(start_ns + stretch.from_ns, 3).text,
	       time_of_day__text(start_ns + stretch.to_ns, 3).text,
	       units__short_time(stretch.to_ns - stretch.from_ns).text);
}

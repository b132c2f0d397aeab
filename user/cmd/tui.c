// SPDX-License-Identifier: MIT
#include "base/error.h"
#include "cmd/command.h"
#include "cmd/run.h"
#include "model/estimate.h"
#include "tui/browser.h"
#include "tui/terminal.h"
#include "view/examples.h"
#include "view/info.h"

static const char *warning_about(const struct run *run, bool damaged)
{
	if (damaged)
		return "damaged";
	if (recording__state(run->recording).cut_short)
		return "cut short";
	if (run->summary->lost || run->summary->gaps.len || run->summary->notes.len)
		return "incomplete (I)";
	return NULL;
}

static const char *kind_of_times(const struct profile *profile)
{
	if (profile->mode != CALLS_EXACT)
		return NULL;
	return profile->times == TIMES_NET ? "estimated times" : "measured times";
}

static int browse_profile(struct run *run, struct profile *profile, bool damaged)
{
	cleanup(free) char *info = NULL;
	size_t size;
	struct output out = { .file = open_memstream(&info, &size) };

	profile__prefer_net(profile);
	if (out.file) {
		info__print(run->summary, &out);
		output__free(&out);
		fclose(out.file);
	}
	filter__mark_profile(&run->filter, profile);
	return browser__run(profile, &(struct browser_opts){
					     .title = run->opts->input ?: DEFAULT_RECORDING,
					     .info = info ?: "",
					     .warning = warning_about(run, damaged),
					     .times = kind_of_times(profile),
					     .examples = run->observer,
				     });
}

static int browse(struct run *run)
{
	struct first_error first = {};
	struct profile *profile = NULL;

	if (!terminal__is_usable()) {
		error__set("tui needs a terminal");
		error__remedy("'pybpftrace graph' and 'pybpftrace report' print the same as text");
		return -ENOTTY;
	}
	run->own_summary = true;
	run->observer = examples__new();
	first_error__keep(&first, run__gather_profile(run, &(struct builder_opts){}, &profile));
	if (profile)
		first_error__keep(&first, browse_profile(run, profile, first.err));
	return first_error__restore(&first);
}

static const struct option_group groups[] = {
	{ INPUT_GROUP(struct run_opts, input) },
	{ FILTER_GROUP(struct run_opts, filter) },
	{ .options = process_options },
	{ LIBRARY_GROUP(struct run_opts, filter) },
	{ TIMES_GROUP(struct run_opts, measured) },
	{},
};

static const struct example examples[] = {
	{ "pybpftrace tui", "Browse the recording in this directory" },
	{ "pybpftrace tui -i night.data -t 1ms", "Browse only the calls that took a millisecond" },
	{},
};

const struct command tui_command = {
	.name = "tui",
	.usage = "[OPTIONS] [FILE]",
	.summary = "Browse a recording",
	.description =
		"Shows a recording on the full screen: the call tree, which folds, a table of "
		"functions, and each one's callers and callees. The keys are those of "
		"uftrace's tui; h lists them.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct run_opts),
	.print = browse,
};

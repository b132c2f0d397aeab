// SPDX-License-Identifier: MIT
#include "export/export.h"

#include <string.h>

#include "base/text.h"
#include "export/formats.h"

const struct export_format export_formats[] = {
	{ "perfetto", "a timeline for the Perfetto UI", ".pftrace", true, perfetto__open, false },
	{ "chrome", "the same timeline as Chrome's trace JSON", ".json", false, chrome__open,
	  false },
	{ "flamegraph", "an SVG flame graph with search and zoom", ".svg", false, flamegraph__open,
	  true },
	{ "folded", "one stack a line, with its weight", ".folded", false, folded__open, true },
	{ "speedscope", "each thread in time order, for speedscope", ".speedscope.json", false,
	  speedscope__open, false },
	{ "pprof", "a profile for pprof and continuous profilers", ".pb.gz", true, pprof__open,
	  true },
	{ "pstats", "what cProfile writes, for pstats and snakeviz", ".pstats", true, pstats__open,
	  true },
	{},
};

/* The longest suffix wins, since .speedscope.json ends in .json. */
const struct export_format *export_format__for_path(const char *path)
{
	const struct export_format *best = NULL;

	for (const struct export_format *format = export_formats; path && format->name; format++) {
		size_t len = strlen(format->suffix);

		if (len <= strlen(path) && !strcasecmp(path + strlen(path) - len, format->suffix) &&
		    (!best || len > strlen(best->suffix)))
			best = format;
	}
	return best;
}

const struct export_format *export_format__find(const char *name)
{
	for (const struct export_format *format = export_formats; format->name; format++)
		if (text__is_word(name, format->name))
			return format;
	return NULL;
}

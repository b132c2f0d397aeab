// SPDX-License-Identifier: MIT
#include "export/export.h"

#include <string.h>

#include "export/formats.h"

const struct export_format export_formats[] = {
	{ "perfetto", "a timeline for the Perfetto UI", ".pftrace", true, perfetto__open },
	{ "chrome", "the same timeline as Chrome's trace JSON", ".json", false, chrome__open },
	{ "flamegraph", "an SVG flame graph with search and zoom", ".svg", false,
	  flamegraph__open },
	{ "folded", "one stack a line, with its weight", ".folded", false, folded__open },
	{ "speedscope", "each thread in time order, for speedscope", ".speedscope.json", false,
	  speedscope__open },
	{ "pprof", "a profile for pprof and continuous profilers", ".pb.gz", true, pprof__open },
	{ "pstats", "what cProfile writes, for pstats and snakeviz", ".pstats", true,
	  pstats__open },
	{},
};

const struct export_format *export_format__find(const char *name)
{
	for (const struct export_format *format = export_formats; format->name; format++)
		if (!strcmp(format->name, name))
			return format;
	return NULL;
}

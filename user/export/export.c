// SPDX-License-Identifier: MIT
#include "export/export.h"

#include "export/formats.h"

const struct export_format export_formats[] = {
	{ "perfetto", ".pftrace", .binary = true, .open = perfetto__open },
	{ "chrome", ".json", .open = chrome__open },
	{ "flamegraph", ".svg", .write = flamegraph__export },
	{ "folded", ".folded", .write = folded__export },
	{ "speedscope", ".speedscope.json", .open = speedscope__open },
	{ "pprof", ".pb.gz", .binary = true, .write = pprof__export, .by_line = true },
	{ "pstats", ".pstats", .binary = true, .write = pstats__export },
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

struct sink *export_format__open(const struct export_format *format, struct catalog *catalog,
				 FILE *out)
{
	return format->write ? aggregate__open(catalog, out, format->write, format->by_line)
			     : format->open(catalog, out);
}

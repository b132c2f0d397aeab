// SPDX-License-Identifier: MIT
#include "view/net.h"

#include <string.h>

static int find_key(const struct table *table, const char *key)
{
	vec__for_each(&table->columns, column)
		if (!strcmp(column->key, key))
			return (int)(column - table->columns.items);
	return -1;
}

static void copy_estimates(struct table *table, const char *from_key, const char *to_key)
{
	int from = find_key(table, from_key), to = find_key(table, to_key);

	if (from < 0 || to < 0)
		return;
	table->columns.items[to].flags |= COLUMN_ESTIMATE;
	vec__for_each(&table->rows, row)
		row->cells[to] = row->cells[from];
}

void net__mark_estimates(struct table *table, const struct profile *profile)
{
	if (profile->times != TIMES_NET)
		return;
	copy_estimates(table, "net_total_ns", "total_ns");
	copy_estimates(table, "net_self_ns", "self_ns");
	copy_estimates(table, "net_work_ns", "work_ns");
}

int net__explain(const struct profile *profile, struct output *out)
{
	if (profile->times != TIMES_NET)
		return 0;
	output__put(out, COLOR_DIM,
		    "# summed times are estimates without the tracer; ? means too little evidence");
	strbuf__putc(&out->buf, '\n');
	return output__flush(out);
}

// SPDX-License-Identifier: MIT
#include "view/net.h"

#include "base/text.h"

void net__mark_estimates(struct table *table, const struct profile *profile)
{
	for (size_t from = 0; profile->times == TIMES_NET && from < table->columns.len; from++) {
		const char *key = table->columns.items[from].key;
		int to = text__starts_with(key, "net_")
				 ? table__find_column(table, key + strlen("net_"))
				 : -1;

		if (to < 0)
			continue;
		table->columns.items[to].flags |= COLUMN_ESTIMATE;
		vec__for_each(&table->rows, row)
			row->cells[to] = row->cells[from];
	}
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

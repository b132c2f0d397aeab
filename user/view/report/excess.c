// SPDX-License-Identifier: MIT
#include "view/report/excess.h"

#include <string.h>

#include "base/alloc.h"

#define CHANGE_PREFIX "delta_"

static struct table *new_table(const struct table *diff, bool shown)
{
	struct table *table = table__new(NULL, 0);

	vec__for_each(&diff->columns, original) {
		struct column column = *original;
		cleanup(free) char *key = NULL;

		column.key = intern__text(&table->strings, column.key);
		column.title = column.title ? intern__text(&table->strings, column.title) : NULL;
		vec__push(&table->columns, column);
		if (!(column.flags & COLUMN_DELTA))
			continue;
		key = xasprintf("excess_%s", column.key + strlen(CHANGE_PREFIX));
		column.key = intern__text(&table->strings, key);
		column.title = shown && column.title ? "EXCESS" : NULL;
		if (shown)
			vec__last(&table->columns)->title = NULL;
		vec__push(&table->columns, column);
	}
	if (shown)
		table->footnote =
			"The stretches differ in length: EXCESS is NOW, less what the rate "
			"of WAS would have given in that time";
	return table;
}

/* The two sums precede their change. */
static union cell excess_of(const struct column *column, const union cell *change, u64 before_ns,
			    u64 after_ns)
{
	u64 mask = column->flags & COLUMN_ESTIMATE ? ~1ULL : ~0ULL;
	unsigned __int128 was = change[-2].number & mask;
	u64 expected = MIN((was * after_ns + before_ns / 2) / before_ns, INT64_MAX);
	u64 excess = (change[-1].number & mask) - expected;

	return (union cell){ (excess & mask) | (change->number & ~mask) };
}

struct table *excess__add(const struct table *diff, u64 before_ns, u64 after_ns)
{
	struct table *table = new_table(diff, before_ns != after_ns);
	scoped(vec__release) VEC(union cell) cells = {};

	vec__for_each(&diff->rows, row) {
		const union cell *cell = row->cells;

		cells.len = 0;
		vec__for_each(&diff->columns, column) {
			vec__push(&cells, *cell);
			if (column->flags & COLUMN_DELTA)
				vec__push(&cells, excess_of(column, cell, before_ns, after_ns));
			cell++;
		}
		table__add(table, cells.items);
	}
	vec__for_each(&table->columns, column) {
		if (column->flags & COLUMN_DELTA) {
			table__sort(table, column[1].key);
			break;
		}
	}
	return table;
}

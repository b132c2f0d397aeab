// SPDX-License-Identifier: MIT
#include "view/table.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"

struct table *table__new(const struct column *columns, size_t count)
{
	struct table *table = xnew(struct table);

	for (size_t i = 0; i < count; i++)
		vec__push(&table->columns, columns[i]);
	return table;
}

void table__free(struct table *table)
{
	vec__for_each(&table->rows, row)
		free(row->cells);
	vec__free(&table->rows);
	vec__free(&table->columns);
	intern__free(&table->strings);
	free(table);
}

struct table_row *table__add(struct table *table, const union cell *cells)
{
	union cell *copy = xmemdup(cells, table->columns.len * sizeof(*cells));

	for (size_t i = 0; i < table->columns.len; i++)
		if (table->columns.items[i].type == COLUMN_TEXT && cells[i].text)
			copy[i].text = intern__text(&table->strings, cells[i].text);
	vec__push(&table->rows, (struct table_row){ .cells = copy });
	return vec__last(&table->rows);
}

void table__add_groups(struct table *table, const struct call_value *const *groups)
{
	size_t at = table->columns.len;

	vec__push(&table->columns, (struct column){ "group", "GROUP", COLUMN_TEXT,
						    COLUMN_KEY | COLUMN_NOT_IN_JSON });
	vec__push(&table->columns,
		  (struct column){ "group", NULL, COLUMN_TEXT, COLUMN_KEY | COLUMN_RAW });
	vec__for_each(&table->rows, row) {
		scoped(strbuf__free) struct strbuf text = {}, json = {};

		value__put(&text, *groups);
		value__put_json(&(struct json){ .out = &json }, NULL, *groups++);
		row->cells = xreallocarray(row->cells, table->columns.len, sizeof(*row->cells));
		row->cells[at].text = intern__text(&table->strings, text.data);
		row->cells[at + 1].text = intern__text(&table->strings, json.data);
	}
}

struct order {
	const struct table *table;
	VEC(size_t) columns;
};

static int compare_cells(const struct column *column, union cell a, union cell b)
{
	if (column->type == COLUMN_TEXT)
		return strcmp(a.text ?: "", b.text ?: "");
	if (column->type == COLUMN_ID)
		return COMPARE(a.number, b.number);
	return COMPARE(column__magnitude(column, b), column__magnitude(column, a));
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct table_row *a = left, *b = right;
	const struct order *order = context;

	vec__for_each(&order->columns, i) {
		int result =
			compare_cells(&order->table->columns.items[*i], a->cells[*i], b->cells[*i]);

		if (result)
			return result;
	}
	return COMPARE(a->rank, b->rank);
}

static int short_key_len(const struct column *column)
{
	return (int)strlen(column->key) - (text__ends_with(column->key, "_ns") ? 3 : 0);
}

static bool is_called(const struct column *column, const char *name)
{
	int len = short_key_len(column);

	return !strcasecmp(name, column->key) ||
	       (!strncasecmp(name, column->key, len) && !name[len]);
}

int table__find_column(const struct table *table, const char *name)
{
	scoped(strbuf__free) struct strbuf choices = {};

	vec__for_each(&table->columns, column)
		if (is_called(column, name))
			return (int)(column - table->columns.items);
	vec__for_each(&table->columns, column) {
		if (column->flags & COLUMN_RAW)
			continue;
		if (column->title && text__is_word(name, column->title))
			return (int)(column - table->columns.items);
		strbuf__printf(&choices, "%s%.*s", choices.len ? ", " : "", short_key_len(column),
			       column->key);
	}
	error__set("this table has no column '%s'", name);
	error__remedy("its columns are %s", strbuf__str(&choices));
	return -EINVAL;
}

/* A title may hold a space, so words are taken singly only if together they name no column. */
static int add_columns(struct order *order, char *words)
{
	int index = table__find_column(order->table, words);
	char *rest, *word;

	if (index >= 0) {
		vec__push(&order->columns, index);
		return 0;
	}
	for (; (word = strtok_r(words, BLANKS, &rest)); words = NULL) {
		index = table__find_column(order->table, word);
		if (index < 0)
			return index;
		vec__push(&order->columns, index);
	}
	return 0;
}

int table__sort(struct table *table, const char *keys)
{
	cleanup(free) char *copy = xstrdup(keys);
	struct order order = { .table = table };
	int err = 0;

	for (char *rest = copy; rest && !err;)
		err = add_columns(&order, strsep(&rest, ",;"));
	if (err || !order.columns.len) {
		vec__free(&order.columns);
		return err ?: table__find_column(table, keys);
	}
	vec__for_each(&table->rows, row) {
		row->rank = row - table->rows.items;
		row->depth = 0;
	}
	if (table->rows.len)
		qsort_r(table->rows.items, table->rows.len, sizeof(*table->rows.items),
			compare_rows, &order);
	vec__free(&order.columns);
	return 0;
}

/* `title` is for a column that has one. */
static void add_diff_column(struct table *diff, const struct column *column, const char *prefix,
			    const char *title, unsigned int flags)
{
	cleanup(free) char *key = xasprintf("%s%s", prefix, column->key);

	vec__push(&diff->columns,
		  (struct column){ intern__text(&diff->strings, key),
				   column->title && title ? intern__text(&diff->strings, title)
							  : NULL,
				   column->type, flags | (column->flags & COLUMN_ESTIMATE) });
}

/* Three columns for each summed one, or four with the excess; then the keys. */
static struct table *new_diff(const struct table *table, struct diff_lengths lengths)
{
	struct table *diff = table__new(NULL, 0);
	bool uneven = lengths.before_ns != lengths.after_ns;

	vec__for_each(&table->columns, column) {
		cleanup(free) char *title = xasprintf("%s WAS", column->title ?: "");

		if (!(column->flags & COLUMN_SUM))
			continue;
		add_diff_column(diff, column, "before_", title, 0);
		add_diff_column(diff, column, "", "NOW", 0);
		add_diff_column(diff, column, "delta_", uneven ? NULL : "CHANGE", COLUMN_DELTA);
		if (lengths.before_ns)
			add_diff_column(diff, column, "excess_", uneven ? "EXCESS" : NULL,
					COLUMN_DELTA);
	}
	if (uneven)
		diff->footnote =
			"The stretches differ in length: EXCESS is NOW, less what the rate "
			"of WAS would have given in that time";
	vec__for_each(&table->columns, column)
		if (column->flags & COLUMN_KEY)
			vec__push(&diff->columns, *column);
	return diff;
}

/* The diff's row for one of `table`; `keys` numbers them alike. */
static union cell *diff_cells(struct table *diff, struct intern *keys, const struct table *table,
			      const union cell *cells)
{
	cleanup(free) union cell *blank = xcalloc(diff->columns.len, sizeof(*blank));
	size_t at = diff->columns.len;
	u32 index;

	for (size_t i = table->columns.len; i--;) {
		if (!(table->columns.items[i].flags & COLUMN_KEY))
			continue;
		blank[--at] = cells[i];
		if (table->columns.items[i].type == COLUMN_TEXT && cells[i].text)
			blank[at].text = intern__text(&diff->strings, cells[i].text);
	}
	index = intern__add(keys, blank, diff->columns.len * sizeof(*blank));
	if (index == diff->rows.len)
		table__add(diff, blank);
	return diff->rows.items[index].cells;
}

/* A sum of estimates is vague if its largest part is, and so is the change to or from it. */
static void add_estimate(union cell triple[3], bool after, union cell cell)
{
	u64 sum = triple[after].number, was, now;

	triple[after] = cell__estimate(sum / 2 * 2 + cell.number, MAX(sum, cell.number) & 1);
	was = triple[0].number;
	now = triple[1].number;
	triple[2] = cell__estimate(now / 2 * 2 - was / 2 * 2, MAX(was, now) & 1);
}

static union cell excess_of(const struct column *column, const union cell triple[3],
			    struct diff_lengths lengths)
{
	u64 mask = column->flags & COLUMN_ESTIMATE ? ~1ULL : ~0ULL;
	unsigned __int128 was = triple[0].number & mask;
	u64 expected = MIN((was * lengths.after_ns + lengths.before_ns / 2) / lengths.before_ns,
			   INT64_MAX);
	u64 excess = (triple[1].number & mask) - expected;

	return (union cell){ (excess & mask) | (triple[2].number & ~mask) };
}

static void add_side(struct table *diff, struct intern *keys, const struct table *table, bool after,
		     struct diff_lengths lengths)
{
	vec__for_each(&table->rows, row) {
		union cell *triple = diff_cells(diff, keys, table, row->cells);

		for (size_t i = 0; i < table->columns.len; i++) {
			if (!(table->columns.items[i].flags & COLUMN_SUM))
				continue;
			if (table->columns.items[i].flags & COLUMN_ESTIMATE) {
				add_estimate(triple, after, row->cells[i]);
			} else {
				triple[after].number += row->cells[i].number;
				triple[2].number = triple[1].number - triple[0].number;
			}
			if (lengths.before_ns)
				triple[3] = excess_of(&table->columns.items[i], triple, lengths);
			triple += lengths.before_ns ? 4 : 3;
		}
	}
}

static bool have_same_columns(const struct table *a, const struct table *b)
{
	for (size_t i = 0; i < MIN(a->columns.len, b->columns.len); i++)
		if (strcmp(a->columns.items[i].key, b->columns.items[i].key) != 0)
			return false;
	return a->columns.len == b->columns.len;
}

int table__diff(const struct table *before, const struct table *after, struct diff_lengths lengths,
		struct table **diff)
{
	scoped(intern__free) struct intern keys = {};

	if (!have_same_columns(before, after))
		return fail(-EINVAL, "a sampled recording cannot be compared with an exact one");
	*diff = new_diff(after, lengths);
	add_side(*diff, &keys, before, false, lengths);
	add_side(*diff, &keys, after, true, lengths);
	vec__for_each(&(*diff)->columns, column) {
		if (column->flags & COLUMN_DELTA) {
			table__sort(*diff, column->key);
			return lengths.before_ns ? table__sort(*diff, column[1].key) : 0;
		}
	}
	return 0;
}

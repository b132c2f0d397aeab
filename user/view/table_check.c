// SPDX-License-Identifier: MIT
#include "view/table_check.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/units.h"
#include "model/filter/filter.h"

#define MAX_ROWS_NAMED 10

/* A comparison, in the terms of its column. */
struct test {
	const struct comparison *comparison;
	const struct column *column;
	size_t index;
	double number;
	bool seen; /* its text, in some row */
};

typedef VEC(struct test) test_list;

/* "delta_total_ns" has "delta_net_total_ns". */
static int net_twin(const struct table *table, int index)
{
	const char *key = table->columns.items[index].key;

	vec__for_each(&table->columns, column) {
		const char *net = strstr(column->key, "net_");
		size_t len = net ? net - column->key : 0;

		if (net && !strncmp(key, column->key, len) &&
		    !strcmp(key + len, net + strlen("net_")))
			return (int)(column - table->columns.items);
	}
	return index;
}

/* How many of the column's own units one of the literal's is. */
static int find_scale(const struct test *test, u64 *scale)
{
	const struct comparison *comparison = test->comparison;
	const char *unit = comparison->literal.text, *name = comparison->name;
	enum column_type type = test->column->type;
	cleanup(free) char *one = xasprintf("1%s", unit);

	*scale = type == COLUMN_PERCENT ? 100 : 1;
	if (type == COLUMN_TIME && !*unit && comparison->literal.number && !strcasestr(name, "_ns"))
		return fail(-EINVAL, "'%s' is a time, so give a unit, as in 5ms", name);
	if (!*unit || (type == COLUMN_PERCENT && !strcmp(unit, "%")))
		return 0;
	if (type == COLUMN_TIME && units__is_time_unit(unit))
		return units__parse_time(one, scale);
	return fail(-EINVAL, "'%s' is no unit of '%s'", unit, name);
}

static int prepare(struct test *test, const struct table *table, bool estimates)
{
	const struct comparison *comparison = test->comparison;
	enum literal_kind kind = comparison->literal.kind;
	int err, index = table__find_column(table, comparison->name);
	u64 scale;

	if (index < 0)
		return index;
	test->index =
		estimates && !strcasestr(comparison->name, "_ns") ? net_twin(table, index) : index;
	test->column = &table->columns.items[test->index];
	if (test->column->type == COLUMN_TEXT) {
		if (kind != LITERAL_STRING || !logic__is_equality(comparison->holds_for))
			return fail(-EINVAL,
				    "'%s' is text, so compare it by == or != with text in quotes",
				    comparison->name);
		return 0;
	}
	if (kind != LITERAL_NUMBER)
		return fail(-EINVAL, "'%s' is a number, so compare it with one", comparison->name);
	err = find_scale(test, &scale);
	test->number = (double)comparison->literal.number * (double)scale;
	return err;
}

static double number_of(const struct column *column, union cell cell)
{
	return column->flags & COLUMN_DELTA ? (double)(s64)cell.number : (double)cell.number;
}

static bool passes(struct test *test, union cell cell)
{
	bool equal;

	if (test->column->type != COLUMN_TEXT)
		return comparison__holds(test->comparison,
					 COMPARE(number_of(test->column, cell), test->number));
	equal = pattern__matches_name(test->comparison->literal.text, cell.text ?: "");
	test->seen |= equal;
	return comparison__holds(test->comparison, !equal);
}

static void put_amount(struct strbuf *out, const struct column *column, union cell cell)
{
	u64 size = column__magnitude(column, cell);

	strbuf__printf(out, "%s %s", column->key, column__is_negative(column, cell) ? "-" : "");
	if (column->type == COLUMN_PERCENT)
		strbuf__printf(out, "%.2f", (double)size / 100);
	else
		strbuf__puts(out,
			     (column->type == COLUMN_TIME ? units__short_time : units__count)(size)
				     .text);
}

static char *describe_row(const struct table *table, const test_list *tests,
			  const union cell *cells)
{
	struct strbuf text = {};

	strbuf__puts(&text, "met by");
	vec__for_each(&table->columns, column) {
		union cell cell = cells[column - table->columns.items];

		if (column->flags & COLUMN_KEY && column->type == COLUMN_TEXT && cell.text)
			strbuf__printf(&text, " %s", cell.text);
	}
	vec__for_each(tests, test) {
		if (test->column->type == COLUMN_TEXT)
			continue;
		strbuf__puts(&text, ", ");
		put_amount(&text, test->column, cells[test->index]);
	}
	return strbuf__detach(&text);
}

int table__check(const struct table *table, const struct condition *condition, bool estimates,
		 struct table_check *check)
{
	scoped(vec__release) test_list tests = {};

	vec__for_each(&condition->comparisons, comparison) {
		struct test test = { .comparison = comparison };
		int err = prepare(&test, table, estimates);

		if (err)
			return err;
		vec__push(&tests, test);
	}
	vec__for_each(&table->rows, row) {
		u32 passed = 0;

		vec__for_each(&tests, test)
			passed |= (u32)passes(test, row->cells[test->index])
				  << (test - tests.items);
		if (condition__judge(condition, (struct truths){ passed, ~passed }).holds &&
		    ++check->met <= MAX_ROWS_NAMED)
			vec__push(&check->remarks, describe_row(table, &tests, row->cells));
	}
	if (check->met > MAX_ROWS_NAMED)
		vec__push(&check->remarks,
			  xasprintf("met by %zu more rows", check->met - MAX_ROWS_NAMED));
	vec__for_each(&tests, test)
		if (test->column->type == COLUMN_TEXT && !test->seen)
			vec__push(&check->remarks,
				  xasprintf("no row has the %s '%s'", test->column->key,
					    test->comparison->literal.text));
	return 0;
}

void table_check__free(struct table_check *check)
{
	vec__free_all(&check->remarks);
}

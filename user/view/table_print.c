// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "base/alloc.h"
#include "base/text.h"
#include "base/units.h"
#include "view/table.h"

#define GUTTER 2
/* One very long name should not push every row's later columns off the screen. */
#define MAX_ALIGNED_WIDTH 60
#define MAX_INDENT	  16384

static size_t rows_to_print(const struct table *table)
{
	return table->limit ? MIN(table->limit, table->rows.len) : table->rows.len;
}

void table__put_json(const struct table *table, const union cell *cells, struct json *json)
{
	vec__for_each(&table->columns, column) {
		union cell cell = *cells++;

		if (column->flags & COLUMN_NOT_IN_JSON)
			continue;
		if (column->flags & COLUMN_RAW)
			json__raw(json, column->key, cell.text);
		else if (column->type == COLUMN_TEXT)
			json__string(json, column->key, cell.text);
		else if ((column->type == COLUMN_ID && cell.number == CELL_UNKNOWN) ||
			 column__is_vague(column, cell))
			json__raw(json, column->key, "null");
		else if (column->type == COLUMN_PERCENT)
			json__double(json, column->key, (double)(s64)cell.number / 100);
		else if (column->flags & COLUMN_DELTA)
			json__int(json, column->key, (s64)cell.number);
		else
			json__uint(json, column->key, cell.number);
	}
}

static int print_json(const struct table *table, struct output *out)
{
	for (size_t i = 0; i < rows_to_print(table) && !output__commit(out); i++) {
		struct json json = json__open_line(&out->buf, "row");

		table__put_json(table, table->rows.items[i].cells, &json);
		json__close_line(&json);
	}
	return output__flush(out);
}

static void format_cell(struct strbuf *text, const struct table *table, const struct table_row *row,
			size_t index)
{
	const struct column *column = &table->columns.items[index];
	union cell cell = row->cells[index];
	u64 amount = column__magnitude(column, cell);

	strbuf__truncate(text, 0);
	if (column->type == COLUMN_TEXT) {
		if (column->flags & COLUMN_INDENTED)
			strbuf__pad(text, ' ', 2 * (size_t)MIN(row->depth, MAX_INDENT));
		text__put_printable(text, cell.text ?: "");
		return;
	}
	if (column__is_vague(column, cell))
		return strbuf__putc(text, '?');
	if ((!amount && column->flags & (COLUMN_OPTIONAL | COLUMN_DELTA)) ||
	    (column->type == COLUMN_ID && amount == CELL_UNKNOWN))
		return;
	if (column->flags & COLUMN_DELTA)
		strbuf__putc(text, column__is_negative(column, cell) ? '-' : '+');
	if (column->type == COLUMN_TIME)
		strbuf__puts(text, units__time(amount).text);
	else if (column->type == COLUMN_SIZE)
		strbuf__puts(text, units__size(amount).text);
	else if (column->type == COLUMN_PERCENT)
		strbuf__printf(text, "%" PRIu64 ".%02" PRIu64 "%%", amount / 100, amount % 100);
	else
		strbuf__puts(text, units__decimal(amount).text);
}

/* 0 for a column that is left out. */
static size_t measure(const struct table *table, size_t index, const struct output *out)
{
	const struct column *column = &table->columns.items[index];
	scoped(strbuf__free) struct strbuf text = {};
	size_t width = 0;

	if (!column->title || (column->flags & COLUMN_SRCLINE && !out->srcline))
		return 0;
	for (size_t i = 0; i < rows_to_print(table) && width < MAX_ALIGNED_WIDTH; i++) {
		format_cell(&text, table, &table->rows.items[i], index);
		width = MAX(width, output__width(strbuf__str(&text)));
	}
	if (!width && column->flags & COLUMN_OPTIONAL)
		return 0;
	return MAX(MIN(width, MAX_ALIGNED_WIDTH), output__width(column->title));
}

static enum color color_of(const struct column *column, union cell cell)
{
	if (column->flags & COLUMN_DELTA)
		return column__is_negative(column, cell) ? COLOR_GREEN : COLOR_RED;
	return column->flags & COLUMN_SRCLINE ? COLOR_DIM : COLOR_NONE;
}

/* The header if `row` is NULL. Spaces are owed until text follows, so that no line ends in any. */
static void print_line(const struct table *table, const struct table_row *row, const size_t *widths,
		       struct output *out)
{
	scoped(strbuf__free) struct strbuf buf = {};
	size_t owed = GUTTER - 1;

	strbuf__putc(&out->buf, row ? ' ' : '#');
	for (size_t i = 0; i < table->columns.len; i++) {
		const struct column *column = &table->columns.items[i];
		const char *text;
		size_t spare;

		if (!widths[i])
			continue;
		if (row)
			format_cell(&buf, table, row, i);
		text = row ? strbuf__str(&buf) : column->title;
		spare = widths[i] - MIN(widths[i], output__width(text));
		owed += column->type == COLUMN_TEXT ? 0 : spare;
		if (text[0]) {
			strbuf__pad(&out->buf, ' ', owed);
			output__put(out, row ? color_of(column, row->cells[i]) : COLOR_BOLD, text);
			owed = 0;
		}
		owed += GUTTER + (column->type == COLUMN_TEXT ? spare : 0);
	}
	strbuf__putc(&out->buf, '\n');
}

int table__print(const struct table *table, struct output *out)
{
	cleanup(free) size_t *widths = xcalloc(table->columns.len, sizeof(*widths));

	if (out->json)
		return print_json(table, out);
	for (size_t i = 0; i < table->columns.len; i++)
		widths[i] = measure(table, i, out);
	print_line(table, NULL, widths, out);
	for (size_t i = 0; i < rows_to_print(table) && !output__commit(out); i++)
		print_line(table, &table->rows.items[i], widths, out);
	if (table->footnote) {
		strbuf__puts(&out->buf, "# ");
		output__put(out, COLOR_DIM, table->footnote);
		strbuf__putc(&out->buf, '\n');
	}
	return output__flush(out);
}

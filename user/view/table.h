/* SPDX-License-Identifier: MIT */
/* Rows of typed cells, which are sorted, compared, and printed as text or as JSON `row` lines. */
#pragma once

#include "base/intern.h"
#include "base/json.h"
#include "model/values/value.h"
#include "view/output.h"

enum column_type {
	COLUMN_TEXT,
	COLUMN_ID, /* a number that sorts upwards, such as a pid */
	COLUMN_COUNT,
	COLUMN_TIME,
	COLUMN_SIZE,
	COLUMN_PERCENT, /* in hundredths of a percent */
};

enum column_flags {
	COLUMN_KEY = 1 << 0,	  /* tells rows apart in a diff */
	COLUMN_SUM = 1 << 1,	  /* is added up and compared in a diff */
	COLUMN_DELTA = 1 << 2,	  /* is signed, and sorts by magnitude */
	COLUMN_SRCLINE = 1 << 3,  /* in text only with --srcline */
	COLUMN_OPTIONAL = 1 << 4, /* in text only if some row has a value; 0 is left blank */
	COLUMN_INDENTED = 1 << 5, /* by its row's depth, until the table is sorted */
	COLUMN_RAW = 1 << 6,	  /* its text is JSON already, and it has no title */
	COLUMN_ESTIMATE = 1 << 7, /* its cells are made by cell__estimate() */
	COLUMN_NOT_IN_JSON = 1 << 8,
};

struct column {
	const char *key;   /* in JSON and for -s, which also takes it without "_ns" */
	const char *title; /* NULL for a column that only JSON has */
	enum column_type type;
	unsigned int flags;
};

/* In a COLUMN_ID: blank in text, null in JSON. */
#define CELL_UNKNOWN UINT64_MAX

union cell {
	u64 number;
	const char *text; /* may be NULL */
};

struct table_row {
	union cell *cells;
	u32 depth;
	u32 rank; /* private */
};

struct table {
	VEC(struct column) columns;
	VEC(struct table_row) rows;
	size_t limit;		/* print at most so many rows; 0 for all */
	const char *text_order; /* for table__sort(), if text has another order than JSON */
	const char *footnote;	/* a last line in text, or NULL */
	struct intern strings;
};

static inline bool column__is_negative(const struct column *column, union cell cell)
{
	return column->flags & COLUMN_DELTA && (s64)cell.number < 0;
}

static inline u64 column__magnitude(const struct column *column, union cell cell)
{
	return column__is_negative(column, cell) ? -cell.number : cell.number;
}

struct table *table__new(const struct column *columns, size_t count);
void table__free(struct table *table);
DEFINE_CLEANUP(struct table *, table__free)

/* Copies one cell for each column, and their texts. */
struct table_row *table__add(struct table *table, const union cell *cells);

/* Adds the column `group`, with one of these for each row in its present order. */
void table__add_groups(struct table *table, const struct call_value *const *groups);

/* By key or title. An unknown name is -EINVAL, with the choices as the remedy. */
int table__find_column(const struct table *table, const char *name);

/*
 * `keys` names columns, between commas. Amounts sort downwards and the rest upwards; ties keep
 * their order.
 */
int table__sort(struct table *table, const char *keys);

/*
 * Of two stretches; 0 for two recordings. Beside a long one everything in a short one has shrunk,
 * so what counts is the excess: how far a sum lies above what the first stretch's rate would have
 * given.
 */
struct diff_lengths {
	u64 before_ns, after_ns;
};

/*
 * For each summed column of two tables: before, after and the change, the greatest change first.
 * Fails if their columns differ. Stretches get an excess after each change, and are sorted by that.
 * Where their lengths differ, text shows it in place of the change.
 */
int table__diff(const struct table *before, const struct table *after, struct diff_lengths lengths,
		struct table **diff);

/* Prints and flushes. */
int table__print(const struct table *table, struct output *out);

/* One cell for each column, as the members of a JSON object. */
void table__put_json(const struct table *table, const union cell *cells, struct json *json);

/* An estimate's last bit is noise, so it says instead that there is too little evidence. */
static inline union cell cell__estimate(u64 number, bool vague)
{
	return (union cell){ (number & ~1ULL) | vague };
}

/* Such a cell sorts by its number, but is "?" in text and null in JSON. */
static inline bool column__is_vague(const struct column *column, union cell cell)
{
	return column->flags & COLUMN_ESTIMATE && cell.number & 1;
}

static inline union cell cell__percent(u64 part, u64 whole)
{
	return (union cell){ whole ? ((unsigned __int128)part * 10000 + whole / 2) / whole : 0 };
}

/* SPDX-License-Identifier: MIT */
/*
 * A page of rows that are sorted by one of their figures: figures, a bar, a name, and whose it is.
 * The bar is solid for self time and faint for the rest of the total. In a narrow window the
 * least needed columns go first. The key `s` sorts by the next column.
 */
#pragma once

#include "tui/metric.h"
#include "tui/page.h"

struct rank {
	struct metrics metrics;
	const char *name;
	u32 id;		    /* a pid or tid to show; 0 for none */
	const char *detail; /* may be NULL, */
	const char *note;   /* as may this, which follows it */

	/* What the row stands for. */
	function_ref function;
	u32 line, pid, tid;
	size_t source; /* for the owner */
};

struct ranking_layout {
	const enum metric *metrics;
	const char *name_title;
	const char *id_title, *detail_title; /* NULL to go without */
	enum fit name_fit;
	int name_width; /* to keep, at the cost of figures; 0 for a narrow default */
};

struct ranking {
	struct page page;
	struct ranking_layout layout;
	enum metric sorted_by;
	VEC(struct rank) rows;
	u64 full_bar; /* the share that fills a bar: the highest, unless it is changed */

	/* private */
	struct intern strings;
	u32 highest_id;
	struct {
		size_t metrics;
		int bar, name, id, detail;
	} fitted;
};

struct ranking *ranking__new(const struct ranking_layout *layout);
void ranking__free(struct ranking *ranking); /* or as a page; may be NULL */
DEFINE_CLEANUP(struct ranking *, ranking__free)

/* Copies the row and its strings. After the last one, sort. */
void ranking__add(struct ranking *ranking, const struct rank *rank);

/* By the first column if it has no such one. Puts the cursor on the first row. */
void ranking__sort(struct ranking *ranking, enum metric metric);

/* Moves the cursor to the row that stands for the same thing, if there is one. */
bool ranking__select(struct ranking *ranking, const struct rank *like);

/*
 * Frees the ranking, which may be NULL, for a newer one. A cursor that has left the first row stays
 * with what it stood for.
 */
void ranking__replace(struct ranking **ranking, struct ranking *newer);

/* NULL if there are no rows. */
const struct rank *ranking__selected(const struct ranking *ranking);

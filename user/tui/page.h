/* SPDX-License-Identifier: MIT */
/* A list of rows with a cursor, which scrolls under a heading. Each kind of page embeds one. */
#pragma once

#include "model/catalog.h"
#include "tui/prompt.h"

/* Of its functions, all but draw_row and free are optional. */
struct page {
	/* Called before the rows are, so it may lay them out. */
	void (*draw_heading)(struct page *page, struct line_writer *writer);
	void (*draw_row)(const struct page *page, size_t row, struct line_writer *writer);
	void (*key)(struct page *page, int key);
	/* Moves to the next match in that direction, around the ends; false if there is none. */
	bool (*find)(struct page *page, int direction);
	/* Of the row at the cursor; 0 if it stands for no function. */
	function_ref (*function)(const struct page *page);
	void (*free)(struct page *page);

	size_t len, cursor, top;
	size_t height;		     /* rows that fitted when it was last drawn */
	const struct prompt *search; /* what to find and to mark; may be NULL */
	bool no_cursor;
};

/* On the screen's lines from `y` up to, but without, `end`. */
void page__draw(struct page *page, int y, int end);

/* Moves the cursor, or passes the key on to the kind of page. */
void page__key(struct page *page, int key);

void page__center(struct page *page);

/* `usual`, unless the text is what is searched for. */
enum style page__style(const struct page *page, const char *text, enum style usual);

/* Where a search of `len` items stands after so many steps. */
static inline size_t page__step(size_t from, size_t steps, int direction, size_t len)
{
	return (from + (direction < 0 ? len - steps : steps)) % len;
}

static inline function_ref page__function(const struct page *page)
{
	return page->len && page->function ? page->function(page) : 0;
}

static inline void page__free(struct page *page)
{
	if (page)
		page->free(page);
}

/* A page of plain lines. What comes before a line's tab is set apart, as the keys are in help. */
struct page *page__of_text(const char *text);

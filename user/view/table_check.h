/* SPDX-License-Identifier: MIT */
/* Finds the rows of a table that meet a condition on its columns. */
#pragma once

#include "model/values/condition.h"
#include "view/table.h"

struct table_check {
	size_t met;
	VEC(char *) remarks; /* the first such rows, and any text that no row has */
};

/*
 * The table is the one for JSON. With `estimates`, a time that is not named by its key stands for
 * the net one, as in text. Fails if a comparison does not fit its column.
 */
int table__check(const struct table *table, const struct condition *condition, bool estimates,
		 struct table_check *check);

void table_check__free(struct table_check *check);

/* SPDX-License-Identifier: MIT */
/* Top's page about one function of one process: its callers, its callees and its latencies. */
#pragma once

#include "tui/readings.h"

struct function_page;

struct function_page *function_page__new(function_ref function, u32 pid, u32 tid);
void function_page__free(struct function_page *function_page);

/* Before it is drawn, and whenever the scene changes. The scene must live until the next time. */
void function_page__show(struct function_page *function_page, const struct scene *scene);

/* Tab goes between callers and callees, and Enter turns to the one at the cursor. */
void function_page__key(struct function_page *function_page, int key);

/* On the screen's lines from `y` up to, but without, `end`. */
void function_page__draw(struct function_page *function_page, int y, int end);

/* What it is about. */
const struct query *function_page__query(const struct function_page *function_page);

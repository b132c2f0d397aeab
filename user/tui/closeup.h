/* SPDX-License-Identifier: MIT */
/* Top's page about one function of one process: its callers, its callees and its latencies. */
#pragma once

#include "tui/readings.h"

struct closeup;

struct closeup *closeup__new(const struct catalog *catalog, function_ref function, u32 pid,
			     u32 tid);
void closeup__free(struct closeup *closeup);

/* Takes its function along into the catalog that later scenes will have. */
void closeup__move(struct closeup *closeup, struct catalog *catalog);

/* Before it is drawn, and whenever the scene changes. The scene must live until the next time. */
void closeup__show(struct closeup *closeup, const struct scene *scene);

/* Tab goes between callers and callees, and Enter turns to the one at the cursor. */
void closeup__key(struct closeup *closeup, int key);

/* On the screen's lines from `y` up to, but without, `end`. */
void closeup__draw(struct closeup *closeup, int y, int end);

/* What it is about. */
const struct query *closeup__query(const struct closeup *closeup);

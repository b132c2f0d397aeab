/* SPDX-License-Identifier: MIT */
/* Top's screen and its keys. It is given scenes, and hands back what only a capture can do. */
#pragma once

#include "tui/readings.h"

enum request {
	REQUEST_NONE,
	REQUEST_QUIT,
	REQUEST_RESET,
	REQUEST_OTHER_MODE,
	REQUEST_THREADS, /* threads are to be told apart from now on */
};

struct dashboard;

/* Takes the terminal until dashboard__free(). With `shared`, a launched command writes to it too.
 */
int dashboard__open(const struct query *query, bool shared, struct dashboard **dashboard);
void dashboard__free(struct dashboard *dashboard);

/* Takes the scene over, and shows it unless the user has paused. */
void dashboard__show(struct dashboard *dashboard, struct scene *scene);

/* Lets go of the scene. */
void dashboard__clear(struct dashboard *dashboard);

void dashboard__keep(const struct dashboard *dashboard, struct catalog *catalog);

/* Shows the current error until the next key. */
void dashboard__complain(struct dashboard *dashboard);

/* Deals with the keys that were typed, without waiting for any. */
enum request dashboard__poll(struct dashboard *dashboard);

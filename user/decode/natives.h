/* SPDX-License-Identifier: MIT */
/* The functions of --native. The follower numbers them as it probes them, and the stream names
 * them. */
#pragma once

#include <pthread.h>

#include "model/catalog.h"

struct native_name {
	char *name, *path;
	function_ref ref;
};

struct natives {
	pthread_mutex_t lock;
	VEC(struct native_name) names;
};

/* Returns its number, from FIRST_NATIVE; 0 if there are too many. */
u32 natives__add(struct natives *natives, const char *name, const char *path);

function_ref natives__function(struct natives *natives, struct catalog *catalog, u32 number);

void natives__free(struct natives *natives);

/* SPDX-License-Identifier: MIT */
/*
 * A service is the processes that run one program in one place, such as the workers of a server.
 * Labels name services, never processes, and there are only so many: the rest count as "other".
 */
#pragma once

#include "agent/totals.h"
#include "base/clock.h"

#define MAX_SERVICES	    256
#define MAX_TIMED_FUNCTIONS 1024

/* One without processes stays so long, for its last figures to be read. */
#define SERVICE_LINGER_NS (300 * NS_PER_SEC)

struct identity {
	char *program;
	struct placement placement;
};

struct service {
	struct identity identity;
	struct totals totals;
	u32 processes;
	u32 users; /* who keep it from being forgotten */
	u64 emptied_ns;
};

struct services {
	VEC(struct service *) all; /* "other" comes first */
	u32 untraced;		   /* Python processes */

	/* private */
	struct hashmap processes;
	s64 room_for_functions;
};

void services__init(struct services *services);
void services__free(struct services *services);

/* Follows processes as they come and go. Returns the service that the event is of. */
struct service *services__add(struct services *services, const struct catalog *catalog,
			      const struct event *event);

/* Forgets those that have lingered, and gives their room to processes that had none. */
void services__sweep(struct services *services, u64 now);

/* The labels that tell services apart, by their names in Prometheus. A value may be NULL. */
#define NR_IDENTITY_LABELS 5
extern const char *const identity_keys[NR_IDENTITY_LABELS];
const char *identity__value(const struct identity *identity, size_t index);

/* What a profile's server lists it as: "shop/api", "api", "app.py". To be freed. */
char *identity__service_name(const struct identity *identity);

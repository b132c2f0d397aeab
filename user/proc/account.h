/* SPDX-License-Identifier: MIT */
/* Who a launched command runs as, and with which environment. */
#pragma once

#include "base/vec.h"

struct account {
	bool differs; /* from the tracer's own: the ids below are to be taken on */
	uid_t uid;
	gid_t gid;
	VEC(gid_t) groups;
	VEC(char *) environment; /* followed by a NULL */
};

/* True if the tracer is root through sudo; gives the ids of the user who ran sudo. */
bool account__sudo_user(uid_t *uid, gid_t *gid);

/* The user of that name or number; for NULL, the one who ran sudo, or else the tracer's own. */
int account__find(const char *name, struct account *account);
void account__free(struct account *account);

const char *account__getenv(const struct account *account, const char *name);
void account__setenv(struct account *account, const char *name, const char *value);

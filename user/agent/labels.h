/* SPDX-License-Identifier: MIT */
/* The labels that a user adds to all that the agent gives out. */
#pragma once

#include "base/vec.h"

struct label {
	char *key;   /* as it was given, for OpenTelemetry */
	char *plain; /* with _ for each . and -, for the others */
	char *value;
};

typedef VEC(struct label) label_list;

/* Adds "key=value", or several with commas between. */
int labels__parse(label_list *labels, const char *text);

/* By its plain key. NULL if there is none. */
const char *labels__find(const label_list *labels, const char *plain);

void labels__free(label_list *labels);

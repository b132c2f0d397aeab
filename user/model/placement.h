/* SPDX-License-Identifier: MIT */
/* Where a process belongs on its host. */
#pragma once

#include "base/json.h"

/* Each is NULL where it is not known. */
struct placement {
	const char *container, *pod, *namespace, *unit;
};

/* Makes `to` a copy with strings of its own, and frees those that it had. */
void placement__assign(struct placement *to, const struct placement *from);
void placement__free(struct placement *placement);

/* Appends "shop/web-5d8f/api", "api" or "api.service", whichever says most; or nothing. */
void placement__put_short(struct strbuf *out, const struct placement *placement);

/* Adds the members that are known. */
void placement__put_json(struct json *json, const struct placement *placement);

// SPDX-License-Identifier: MIT
#include "model/placement.h"

#include "base/alloc.h"

static char *copy(const char *text)
{
	return text ? xstrdup(text) : NULL;
}

void placement__assign(struct placement *to, const struct placement *from)
{
	struct placement old = *to;

	*to = (struct placement){ copy(from->container), copy(from->pod), copy(from->namespace),
				  copy(from->unit) };
	placement__free(&old);
}

void placement__free(struct placement *placement)
{
	free((char *)placement->container);
	free((char *)placement->pod);
	free((char *)placement->namespace);
	free((char *)placement->unit);
	*placement = (struct placement){};
}

void placement__put_short(struct strbuf *out, const struct placement *placement)
{
	if (placement->namespace)
		strbuf__printf(out, "%s/", placement->namespace);
	if (placement->pod)
		strbuf__printf(out, "%s/", placement->pod);
	strbuf__puts(out, placement->container ?: placement->unit ?: "");
}

void placement__put_json(struct json *json, const struct placement *placement)
{
	json__known(json, "container", placement->container);
	json__known(json, "pod", placement->pod);
	json__known(json, "namespace", placement->namespace);
	json__known(json, "unit", placement->unit);
}

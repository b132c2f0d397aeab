// SPDX-License-Identifier: MIT
#include "agent/pulls.h"

#include "base/units.h"
#include "export/gzip.h"

#define MAX_PULLS  8
#define LONGEST_NS (3600 * NS_PER_SEC)

void pull__add(struct pull *pull, struct service *service, const struct event *sample)
{
	struct event part = *sample;

	if (part.ts <= pull->window.start_ns)
		return;
	if (part.sample.idle)
		part.sample.weight_ns = MIN(part.sample.weight_ns, part.ts - pull->window.start_ns);
	window__add(&pull->window, service, &part);
}

void pulls__begin(pull_list *pulls, struct http_request *request, struct window window)
{
	u64 now = clock__now(), length_ns = 0;

	if (units__parse_time(http_request__argument(request, "seconds") ?: "30", &length_ns) ||
	    !length_ns || length_ns > LONGEST_NS)
		return http_request__refuse(request, HTTP_BAD_REQUEST,
					    "seconds must be a number above 0, and at most 3600");
	if (pulls->len == MAX_PULLS)
		return http_request__refuse(request, HTTP_TOO_MANY_REQUESTS,
					    "8 profiles are being taken already");
	window__begin(&window, now);
	vec__push(pulls, (struct pull){ request, window, now + length_ns });
}

u64 pulls__due_ns(const pull_list *pulls)
{
	u64 first = UINT64_MAX;

	vec__for_each(pulls, pull)
		first = MIN(first, pull->due_ns);
	return first;
}

static void answer(struct pull *pull, u64 now)
{
	cleanup(gzip__free) struct gzip *gzip = gzip__new();
	scoped(strbuf__free) struct strbuf plain = {}, body = {};
	struct window *window = &pull->window;

	window__end(window, now);
	window__put_pprof(
		window, (struct window_part){ window->sums.items, window->sums.len, window->time },
		true, &plain);
	gzip__finish(gzip, &plain, &body);
	http_request__answer(pull->request, "application/octet-stream", &body);
	window__free(window);
}

void pulls__answer(pull_list *pulls, u64 now, bool all)
{
	for (size_t i = pulls->len; i--;) {
		struct pull *pull = &pulls->items[i];

		if (!all && now < pull->due_ns && !http_request__is_abandoned(pull->request))
			continue;
		answer(pull, now);
		*pull = pulls->items[--pulls->len];
	}
}

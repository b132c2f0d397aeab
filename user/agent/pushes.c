// SPDX-License-Identifier: MIT
#include "agent/pushes.h"

#include "http/address.h"

#define LAST_TRY_NS (2 * NS_PER_SEC)

extern const struct protocol pyroscope_protocol, otlp_protocol;

static const struct protocol *const protocols[NR_PROTOCOLS] = {
	[PUSH_PYROSCOPE] = &pyroscope_protocol,
	[PUSH_OTLP] = &otlp_protocol,
};

int pushes__open(struct pushes *pushes, const struct push_opts *opts,
		 struct window_context *context)
{
	int err = 0;

	*pushes = (struct pushes){ .window.context = context, .interval_ns = opts->interval_ns };
	for (size_t i = 0; !err && i < NR_PROTOCOLS; i++) {
		const struct protocol *protocol = protocols[i];
		struct push_target *target = &pushes->targets[i];

		if (!opts->to[i].url)
			continue;
		target->protocol = protocol;
		target->endpoint = (struct http_endpoint){
			.url = url__with_path(opts->to[i].url, protocol->path),
			.headers_file = opts->to[i].headers_file,
			.ca_file = opts->ca_file,
		};
		err = protocol->prepare(&target->endpoint)
			      ?: uploader__open(&target->endpoint, protocol->judge,
						&target->uploader);
		pushes->window.time = TIME_WALL;
	}
	window__begin(&pushes->window, clock__now());
	return err;
}

u64 pushes__due_ns(const struct pushes *pushes)
{
	return pushes->window.time ? pushes->window.start_ns + pushes->interval_ns : UINT64_MAX;
}

int pushes__cut(struct pushes *pushes, u64 now)
{
	int err = 0;

	window__end(&pushes->window, now);
	for (size_t i = 0; !err && pushes->window.sums.len && i < NR_PROTOCOLS; i++) {
		const struct push_target *target = &pushes->targets[i];
		struct strbuf body = {};

		if (!target->uploader)
			continue;
		target->protocol->encode(&pushes->window, &body);
		err = uploader__add(target->uploader, &body);
	}
	window__begin(&pushes->window, now);
	return err;
}

void pushes__close(struct pushes *pushes)
{
	u64 deadline = clock__now() + LAST_TRY_NS;

	for (size_t i = 0; i < NR_PROTOCOLS; i++)
		if (pushes->targets[i].uploader)
			uploader__close(pushes->targets[i].uploader, deadline);
	for (size_t i = 0; i < NR_PROTOCOLS; i++) {
		struct push_target *target = &pushes->targets[i];

		if (target->uploader)
			uploader__free(target->uploader);
		headers__free(&target->endpoint.headers);
		free((char *)target->endpoint.url);
	}
	window__free(&pushes->window);
	*pushes = (struct pushes){ .window.context = pushes->window.context };
}

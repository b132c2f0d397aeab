// SPDX-License-Identifier: MIT
/* Pyroscope's push.v1.PusherService, over Connect: a gzipped pprof for each series. */
#include "agent/protocol.h"
#include "base/alloc.h"
#include "export/gzip.h"
#include "export/protobuf.h"

/* Field numbers, by message. */
enum {
	REQUEST_SERIES = 1,
	SERIES_LABELS = 1,
	SERIES_SAMPLES = 2,
	LABEL_NAME = 1,
	LABEL_VALUE = 2,
	SAMPLE_RAW_PROFILE = 1,
};

static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

static int prepare(struct http_endpoint *endpoint)
{
	const char *tenant = variable("PYROSCOPE_TENANT_ID");
	int err = headers__add(&endpoint->headers, "Content-Type", "application/proto", "")
			  ?: headers__add(&endpoint->headers, "Connect-Protocol-Version", "1", "");

	endpoint->user = variable("PYROSCOPE_BASIC_AUTH_USER");
	endpoint->password = variable("PYROSCOPE_BASIC_AUTH_PASSWORD");
	if (err || !tenant)
		return err;
	return headers__add(&endpoint->headers, "X-Scope-OrgID", tenant, "PYROSCOPE_TENANT_ID");
}

static void put_label(struct strbuf *out, const char *name, const char *value)
{
	size_t nested;

	if (!value)
		return;
	nested = protobuf__open(out, SERIES_LABELS);
	protobuf__string(out, LABEL_NAME, name);
	protobuf__string(out, LABEL_VALUE, value);
	protobuf__close(out, nested);
}

static void put_labels(struct strbuf *out, const struct window_context *context,
		       struct window_part part)
{
	const struct identity *identity = &part.sums->service->identity;
	cleanup(free) char *service = identity__service_name(identity);

	put_label(out, "__name__", part.time == TIME_ON_CPU ? "process_cpu" : "off_cpu");
	if (!labels__find(context->labels, "service_name"))
		put_label(out, "service_name", service);
	if (!labels__find(context->labels, "host"))
		put_label(out, "host", context->host);
	for (size_t i = 0; i < NR_IDENTITY_LABELS; i++)
		put_label(out, identity_keys[i], identity__value(identity, i));
	vec__for_each(context->labels, label)
		put_label(out, label->plain, label->value);
}

static void encode(const struct window *window, struct strbuf *body)
{
	cleanup(gzip__free) struct gzip *gzip = gzip__new();
	scoped(strbuf__free) struct strbuf plain = {};

	for (struct window_part part = {}; window__next_part(window, &part);) {
		size_t series = protobuf__open(body, REQUEST_SERIES), sample, profile;

		put_labels(body, window->context, part);
		sample = protobuf__open(body, SERIES_SAMPLES);
		profile = protobuf__open(body, SAMPLE_RAW_PROFILE);
		window__put_pprof(window, part, false, &plain);
		gzip__finish(gzip, &plain, body);
		protobuf__close(body, profile);
		protobuf__close(body, sample);
		protobuf__close(body, series);
	}
}

static enum upload_result judge(const struct http_answer *answer)
{
	u32 status = answer->status;

	if (status / 100 == 2)
		return UPLOAD_SENT;
	protocol__explain(answer, reader__of(answer->body.data, answer->body.len));
	return status == 408 || status == 429 || status >= 500 ? UPLOAD_RETRIED : UPLOAD_REFUSED;
}

const struct protocol pyroscope_protocol = { "pyroscope", "/push.v1.PusherService/Push", prepare,
					     encode, judge };

// SPDX-License-Identifier: MIT
#include "http/client.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/error.h"
#include "http/library.h"

#define TIMEOUT_MS	  10000L
#define KEPT_OF_ANSWER	  4096
#define MAX_RETRY_AFTER_S 86400

#define FUNCTIONS(X)          \
	X(curl_easy_init)     \
	X(curl_easy_setopt)   \
	X(curl_easy_perform)  \
	X(curl_easy_getinfo)  \
	X(curl_easy_strerror) \
	X(curl_easy_cleanup)  \
	X(curl_slist_append)  \
	X(curl_slist_free_all)

DEFINE_LIBRARY(curl, "libcurl.so.4", "libcurl4", FUNCTIONS);

#define set(client, option, value) curl.curl_easy_setopt((client)->handle, CURLOPT_##option, value)

struct http_client {
	const struct http_endpoint *endpoint;
	CURL *handle;
	_Atomic u64 deadline_ns;
	char error[CURL_ERROR_SIZE];
};

static size_t on_data(char *data, size_t size, size_t count, void *context)
{
	struct strbuf *body = context;

	strbuf__put(body, data, MIN(count, KEPT_OF_ANSWER - body->len));
	return count;
}

static int on_progress(void *context, curl_off_t down_size, curl_off_t down, curl_off_t up_size,
		       curl_off_t up)
{
	return clock__now() > ((struct http_client *)context)->deadline_ns;
}

static void configure(struct http_client *client)
{
	const struct http_endpoint *endpoint = client->endpoint;

	set(client, URL, endpoint->url);
	set(client, USERAGENT, "pybpftrace/" VERSION);
	set(client, NOSIGNAL, 1L);
	set(client, TIMEOUT_MS, TIMEOUT_MS);
	set(client, ERRORBUFFER, client->error);
	set(client, WRITEFUNCTION, on_data);
	set(client, NOPROGRESS, 0L);
	set(client, XFERINFOFUNCTION, on_progress);
	set(client, XFERINFODATA, client);
	set(client, USERNAME, endpoint->user);
	set(client, PASSWORD, endpoint->password);
	if (endpoint->ca_file) {
		set(client, CAINFO, endpoint->ca_file);
		set(client, CAPATH, NULL);
	}
}

static int read_headers(const struct http_endpoint *endpoint, header_list *headers)
{
	vec__for_each(&endpoint->headers, header)
		vec__push(headers, xstrdup(*header));
	return endpoint->headers_file ? headers__read_file(headers, endpoint->headers_file) : 0;
}

int http_client__open(const struct http_endpoint *endpoint, struct http_client **client)
{
	scoped(headers__free) header_list headers = {};
	int err = read_headers(endpoint, &headers) ?: library__load(&curl_library);
	CURL *handle;

	if (err)
		return err;
	if (endpoint->ca_file && access(endpoint->ca_file, R_OK))
		return fail_errno("cannot read %s", endpoint->ca_file);
	handle = curl.curl_easy_init();
	if (!handle)
		return fail(-EIO, "cannot start libcurl");
	*client = xnew(struct http_client);
	**client = (struct http_client){ endpoint, handle, .deadline_ns = UINT64_MAX };
	configure(*client);
	return 0;
}

static CURLcode perform(struct http_client *client, const header_list *headers)
{
	/* Or a large body would wait a second for leave that not every server gives. */
	struct curl_slist *list = curl.curl_slist_append(NULL, "Expect:");
	CURLcode code;

	vec__for_each(headers, header)
		list = curl.curl_slist_append(list, *header);
	set(client, HTTPHEADER, list);
	code = curl.curl_easy_perform(client->handle);
	curl.curl_slist_free_all(list);
	return code;
}

int http_client__post(struct http_client *client, const struct strbuf *body,
		      struct http_answer *answer)
{
	scoped(headers__free) header_list headers = {};
	int err = read_headers(client->endpoint, &headers);
	curl_off_t seconds = 0;
	long status = 0;
	CURLcode code;

	if (err)
		return err;
	set(client, POSTFIELDS, strbuf__str(body));
	set(client, POSTFIELDSIZE_LARGE, (curl_off_t)body->len);
	set(client, WRITEDATA, &answer->body);
	code = perform(client, &headers);
	if (code == CURLE_ABORTED_BY_CALLBACK)
		return fail(-ETIMEDOUT, "no answer came before the end");
	if (code)
		return fail(-EIO, "%s",
			    *client->error ? client->error : curl.curl_easy_strerror(code));
	curl.curl_easy_getinfo(client->handle, CURLINFO_RESPONSE_CODE, &status);
	curl.curl_easy_getinfo(client->handle, CURLINFO_RETRY_AFTER, &seconds);
	answer->status = status;
	answer->retry_after_ns = MIN(MAX(seconds, 0), MAX_RETRY_AFTER_S) * NS_PER_SEC;
	return 0;
}

void http_client__set_deadline(struct http_client *client, u64 ns)
{
	client->deadline_ns = ns;
}

void http_client__free(struct http_client *client)
{
	curl.curl_easy_cleanup(client->handle);
	free(client);
}

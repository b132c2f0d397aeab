// SPDX-License-Identifier: MIT
#include "http/server.h"

#include <microhttpd.h>
#include <poll.h>

#include "base/alloc.h"
#include "base/error.h"
#include "http/library.h"

#define MAX_CONNECTIONS 64U
#define IDLE_SECONDS	30U

/* At the end, answers get so many turns to go out. */
#define LAST_TURNS   10
#define LAST_TURN_MS 10

#define FUNCTIONS(X)                       \
	X(MHD_start_daemon)                \
	X(MHD_stop_daemon)                 \
	X(MHD_run)                         \
	X(MHD_get_daemon_info)             \
	X(MHD_get_timeout)                 \
	X(MHD_get_connection_info)         \
	X(MHD_lookup_connection_value)     \
	X(MHD_suspend_connection)          \
	X(MHD_resume_connection)           \
	X(MHD_create_response_from_buffer) \
	X(MHD_add_response_header)         \
	X(MHD_queue_response)              \
	X(MHD_destroy_response)

DEFINE_LIBRARY(mhd, "libmicrohttpd.so.12", "libmicrohttpd12", FUNCTIONS);

struct http_server {
	struct MHD_Daemon *daemon;
	http_handler *handler;
	void *context;
	size_t requests; /* under way */
};

struct http_request {
	struct MHD_Connection *connection;
	bool suspended;
	enum http_status status; /* 0 until it is answered */
	const char *type;
	struct strbuf body;
};

static void answer(struct http_request *request, enum http_status status, const char *type)
{
	request->status = status;
	request->type = type;
	if (request->suspended)
		mhd.MHD_resume_connection(request->connection);
}

void http_request__answer(struct http_request *request, const char *type, struct strbuf *body)
{
	request->body = *body;
	*body = (struct strbuf){};
	answer(request, HTTP_OK, type);
}

void http_request__refuse(struct http_request *request, enum http_status status, const char *why)
{
	strbuf__printf(&request->body, "%s\n", why);
	answer(request, status, "text/plain; charset=utf-8");
}

const char *http_request__argument(const struct http_request *request, const char *name)
{
	return mhd.MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

/* The library does not watch a connection that waits for its answer. */
bool http_request__is_abandoned(const struct http_request *request)
{
	const union MHD_ConnectionInfo *info =
		mhd.MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD);

	return poll(&(struct pollfd){ info->connect_fd, .events = POLLRDHUP }, 1, 0) > 0;
}

static enum MHD_Result send_answer(struct http_request *request)
{
	struct MHD_Response *response = mhd.MHD_create_response_from_buffer(
		request->body.len, request->body.data, MHD_RESPMEM_PERSISTENT);
	enum MHD_Result result;

	if (!response)
		return MHD_NO;
	mhd.MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, request->type);
	mhd.MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
	if (request->status == HTTP_BAD_METHOD)
		mhd.MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	result = mhd.MHD_queue_response(request->connection, request->status, response);
	mhd.MHD_destroy_response(response);
	return result;
}

/* Called when the headers have come, when the body has, and after a suspension. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
				  const char *path, const char *method, const char *version,
				  const char *body, size_t *body_size, void **state)
{
	struct http_server *server = context;
	struct http_request *request = *state;

	if (!request) {
		*state = request = xnew(struct http_request);
		request->connection = connection;
		server->requests++;
		if (!strcmp(method, MHD_HTTP_METHOD_GET) || !strcmp(method, MHD_HTTP_METHOD_HEAD))
			return MHD_YES;
		http_request__refuse(request, HTTP_BAD_METHOD, "only GET is served");
	}
	if (*body_size) {
		*body_size = 0;
		return MHD_YES;
	}
	if (!request->status)
		server->handler(server->context, request, path);
	if (request->status)
		return send_answer(request);
	request->suspended = true;
	mhd.MHD_suspend_connection(connection);
	return MHD_YES;
}

static void on_end(void *context, struct MHD_Connection *connection, void **state,
		   enum MHD_RequestTerminationCode code)
{
	cleanup(free) struct http_request *request = take(*state);
	struct http_server *server = context;

	if (!request)
		return;
	strbuf__free(&request->body);
	server->requests--;
}

static int open_socket(struct listen_address *address)
{
	cleanup(close) int fd =
		socket(address->socket.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	cleanup(free) char *text = listen_address__text(address);
	struct sockaddr *name = (void *)&address->socket;

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, name, address->size) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, name, &address->size))
		return fail_errno("cannot listen on %s", text);
	return take_fd(&fd);
}

int http_server__open(struct listen_address *address, http_handler *handler, void *context,
		      struct http_server **server)
{
	cleanup(free) struct http_server *new = xnew(struct http_server);
	int fd = library__load(&mhd_library) ?: open_socket(address);

	if (fd < 0)
		return fd;
	*new = (struct http_server){ .handler = handler, .context = context };
	new->daemon = mhd.MHD_start_daemon(
		MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, new,
		MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_NOTIFY_COMPLETED, on_end, new,
		MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
		IDLE_SECONDS, MHD_OPTION_END);
	if (!new->daemon)
		return fail_errno("cannot start the HTTP server");
	*server = take(new);
	return 0;
}

int http_server__fd(const struct http_server *server)
{
	return mhd.MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

int http_server__timeout_ms(const struct http_server *server, int longest)
{
	MHD_UNSIGNED_LONG_LONG timeout;

	if (mhd.MHD_get_timeout(server->daemon, &timeout) == MHD_YES)
		return (int)MIN(timeout, (u64)longest);
	return longest;
}

void http_server__run(struct http_server *server)
{
	mhd.MHD_run(server->daemon);
}

void http_server__free(struct http_server *server)
{
	for (int turn = 0; server->requests && turn < LAST_TURNS; turn++) {
		poll(&(struct pollfd){ http_server__fd(server), .events = POLLIN }, 1,
		     http_server__timeout_ms(server, LAST_TURN_MS));
		http_server__run(server);
	}
	mhd.MHD_stop_daemon(server->daemon);
	free(server);
}

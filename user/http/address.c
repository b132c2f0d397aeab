// SPDX-License-Identifier: MIT
#include "http/address.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"

DEFINE_CLEANUP(struct addrinfo *, freeaddrinfo)

static const char *after_scheme(const char *url, const char *scheme)
{
	return strncasecmp(url, scheme, strlen(scheme)) ? NULL : url + strlen(scheme);
}

static char *trimmed(const char *text)
{
	char *copy = text__trimmed(text, SIZE_MAX);

	for (size_t len = strlen(copy); len && copy[len - 1] == '/';)
		copy[--len] = '\0';
	return copy;
}

static bool is_port(const char *text)
{
	return *text && !text[strspn(text, "0123456789")] && strtoul(text, NULL, 10) <= UINT16_MAX;
}

int listen_address__parse(const char *text, struct listen_address *address)
{
	const struct addrinfo hints = { AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	cleanup(free) char *copy = trimmed(after_scheme(text, "http://") ?: text);
	cleanup(freeaddrinfo) struct addrinfo *found = NULL;
	const char *colon = strrchr(copy, ':'), *port = colon ? colon + 1 : copy;
	size_t len = colon ? colon - copy : 0;
	bool bracketed = len > 1 && copy[0] == '[' && copy[len - 1] == ']';
	cleanup(free) char *host = xstrndup(copy + bracketed, len - (bracketed ? 2 : 0));
	int err;

	if (!is_port(port) || (!bracketed && strchr(host, ':')))
		return fail(-EINVAL,
			    "'%s' is not PORT or HOST:PORT, like 0.0.0.0:9464 or [::1]:9464", text);
	err = getaddrinfo(*host && !text__is_word(host, "localhost") ? host : "127.0.0.1", port,
			  &hints, &found);
	if (err)
		return fail(-EINVAL, "cannot find the address of '%s': %s", host,
			    gai_strerror(err));
	address->size = found->ai_addrlen;
	memcpy(&address->socket, found->ai_addr, address->size);
	return 0;
}

char *listen_address__text(const struct listen_address *address)
{
	char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";

	getnameinfo((const void *)&address->socket, address->size, host, sizeof(host), port,
		    sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV);
	return xasprintf(strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

int url__check(const char *url)
{
	cleanup(free) char *copy = trimmed(url);
	const char *rest = after_scheme(copy, "https://") ?: after_scheme(copy, "http://");

	if (strchr(copy, '@'))
		return fail(-EINVAL, "any user could read a password here; give it in the "
				     "environment, or in a file of headers");
	if (!rest || !*rest || *rest == '/')
		return fail(-EINVAL, "'%s' is not http://HOST or https://HOST", url);
	if (strpbrk(rest, "?#" BLANKS))
		return fail(-EINVAL,
			    "the URL can have a port and a path, but no '?', '#' or blank");
	return 0;
}

char *url__with_path(const char *url, const char *path)
{
	cleanup(free) char *base = trimmed(url);

	return text__ends_with(base, path) ? take(base) : xasprintf("%s%s", base, path);
}

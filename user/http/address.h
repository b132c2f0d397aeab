/* SPDX-License-Identifier: MIT */
/* Addresses and URLs as users type them. */
#pragma once

#include <netdb.h>

#include "base/base.h"

struct listen_address {
	struct sockaddr_storage socket;
	socklen_t size; /* 0 for none */
};

/* "9464", ":9464", "localhost:9464", "0.0.0.0:9464", "[::1]:9464". No host means loopback. */
int listen_address__parse(const char *text, struct listen_address *address);

/* "127.0.0.1:9464", to be freed. */
char *listen_address__text(const struct listen_address *address);

/* Refuses what is not HTTP or HTTPS, and a password, which any user could read in `ps`. */
int url__check(const char *url);

/* The URL with `path` after its own, unless that ends so already. To be freed. */
char *url__with_path(const char *url, const char *path);

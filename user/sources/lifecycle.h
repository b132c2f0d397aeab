/* SPDX-License-Identifier: MIT */
/* The lives of processes and threads: fork, exec, exit, and what each process turned out to be. */
#pragma once

#include "capture/stream.h"

int lifecycle__decode_fork(struct stream *stream, const struct record *record, size_t size);
int lifecycle__decode_exec(struct stream *stream, const struct record *record, size_t size);
int lifecycle__decode_exit(struct stream *stream, const struct record *record, size_t size);

/* Takes over the message's interpreter. */
void lifecycle__examined(struct stream *stream, struct message *message);

/* At the end: announces the processes that still run, and never became Python. */
int lifecycle__finish(struct stream *stream, u64 now);

/* Frees what is kept of the images that are gone. */
int lifecycle__sweep(struct stream *stream);

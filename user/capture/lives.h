/* SPDX-License-Identifier: MIT */
/* The lives of processes and threads: fork, exec, exit, and what each process turned out to be. */
#pragma once

#include "capture/stream.h"

int lives__decode_fork(struct stream *stream, const struct record *record, size_t size);
int lives__decode_exec(struct stream *stream, const struct record *record, size_t size);
int lives__decode_exit(struct stream *stream, const struct record *record, size_t size);

/* Takes over the letter's interpreter. */
void lives__examined(struct stream *stream, struct letter *letter);

/* At the end: announces the processes that still run, and never became Python. */
int lives__finish(struct stream *stream, u64 now);

/* Frees what is kept of the images that are gone. */
int lives__sweep(struct stream *stream);

/* SPDX-License-Identifier: MIT */
/*
 * The lives of processes and threads: fork, exec, exit, and what each process turned out to be. The
 * other sources hear of these from here.
 */
#pragma once

#include "attach/mailbox.h"
#include "sources/source.h"

/* Takes over the message's interpreter. */
int lifecycle__receive(struct source_state *self, struct message *message);

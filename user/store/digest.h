/* SPDX-License-Identifier: MIT */
/*
 * A digest is a chunk of events without those that leave no trace after it: calls that also return
 * in it, samples, context switches. A reader with no interest in that stretch of time reads the
 * digest instead, and still knows every open call, process, name and loss.
 */
#pragma once

#include "store/chunk.h"

/* Fills an empty chunk. Returns false if reading the digest would save too little. */
bool digest__make(const struct chunk *events, struct chunk *digest);

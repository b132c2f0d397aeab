/* SPDX-License-Identifier: MIT */
/* Help, written from the command table and the option tables. */
#pragma once

#include "cmd/command.h"

void help__overview(FILE *out);
void help__command(const struct command *command, FILE *out);

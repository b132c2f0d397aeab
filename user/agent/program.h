/* SPDX-License-Identifier: MIT */
/* A short name for what a process runs. It has none of the arguments, which may be secret. */
#pragma once

/* "app.py" for "python3 -u /srv/app.py --token x", "celery" for "python -m celery". To be freed. */
char *program__name(const char *command);

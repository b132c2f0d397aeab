/* SPDX-License-Identifier: MIT */
/* Times of day as logs have them. Unless one names its zone, it is in that of TZ. */
#pragma once

#include "base/clock.h"
#include "base/units.h"

#define NS_PER_DAY (86400 * NS_PER_SEC)

struct time_of_day {
	u64 ns;		  /* by the clock's face, since midnight */
	u64 precision_ns; /* a minute, a second or less, as it was typed; 0 if there is no time */
	u16 year;	  /* 0 if it was left out */
	u8 month, day;	  /* both from 1, or 0 */
	s32 utc_offset;	  /* in seconds */
	bool has_zone, has_am_pm;
};

/* Whether the text is meant as one, and not as a length of time. */
bool time_of_day__is_meant(const char *text);

/* Whether a word that the shell has split off may be more of one. */
bool time_of_day__goes_on(const char *word);

/* "14:07", "2:07:31 pm", "2026-03-02T14:07:31,208Z", "[02/Mar/2026:14:07:31 +0100]", "1772456851"
 */
int time_of_day__parse(const char *text, struct time_of_day *time);

/* As Unix time: with a date, that moment; without, the first such from `unix_ns` on. */
u64 time_of_day__next(const struct time_of_day *time, u64 unix_ns);

/* "14:07:31.208", with so many decimals. */
struct quantity time_of_day__text(u64 unix_ns, int decimals);

/* "2026-03-02 14:07:31.208" */
struct quantity time_of_day__dated_text(u64 unix_ns);

/* SPDX-License-Identifier: MIT */
/* The page that shows a profile as a tree that folds, under a row for each root's label. */
#pragma once

#include "model/profile.h"
#include "tui/page.h"

/* Takes the profile over, and sorts it. */
struct page *outline__new(struct profile *profile);

/* Two trees: who calls the function, from the nearest caller outwards, and what it calls. */
struct page *outline__around(const struct profile *profile, function_ref function);

/* Puts the cursor on a node of the page's profile, unfolding what hides it. */
void outline__reveal(struct page *page, node_ref node);

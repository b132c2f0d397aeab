/* SPDX-License-Identifier: MIT */
/* Draws paired events on a canvas as they come, holding none of them back. */
#pragma once

#include "export/canvas.h"
#include "model/sink.h"

/* The sink owns the canvas. */
struct sink *timeline__new(struct canvas *canvas);

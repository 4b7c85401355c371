/* Turns a picture into the engine's mask: one bit for each pixel that stays. */
#pragma once

#include "core/frame.h"

/* Black pixels are left out, and alpha is ignored. In a lossy picture black is
 * whatever is darker than half of the brightest pixel. Then *@has_dark_shades
 * tells whether that took areas which are more than compression noise. */
GBytes *pxl_mask_from_picture (
    const PxlFrame *picture, gboolean is_lossy, gboolean *has_dark_shades);

/* Shows a list's points in green, without hiding what they were found on. */
#pragma once

#include "canvas.h"

/* Tints the points. Unless they @are_ringed as blobs, it also rings them while
 * they are few, and else outlines them. */
void pxl_mark_points (
    const PxlCanvas *canvas, const GstPixelListMeta *meta, gboolean are_ringed);

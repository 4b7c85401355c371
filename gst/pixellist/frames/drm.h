/* From GStreamer 1.24 on, the caps of DMABuf memory say format=DMA_DRM, and give
 * the real format as a DRM fourcc with a modifier. Only the linear modifier has
 * rows that can be read; the others are tiled or compressed. */
#pragma once

#include <gst/video/video.h>

/* Adds to the raw @caps their DMA_DRM form, for each format that has one. */
void pxl_drm_add_caps (GstCaps *caps);

/* Fixed DMA_DRM @caps of a linear layout, with the real format instead. NULL
 * for any others. */
GstCaps *pxl_drm_to_plain_caps (const GstCaps *caps);

/* Describes a buffer as the engine's frame. GStreamer takes a buffer's metas on
 * trust, so every bound is checked here. */
#pragma once

#include "formats.h"

typedef struct
{
  PxlFrame frame;
  GstBuffer *buffer;
  /* NULL, unless @buffer is a copy of this one that the input owns. */
  GstBuffer *original;
  /* Where a crop meta puts @frame among the buffer's pixels. */
  guint left, top;
  guint n_maps;
  /* For each plane of @frame. */
  GstMapInfo maps[PXL_MAX_PLANES];
} PxlInput;

/* Checks @buffer and works out the visible frame. Each plane gets its stride
 * and its offset in the buffer, and no data yet. */
gboolean pxl_input_locate (PxlInput *input, const PxlStream *stream,
    GstBuffer *buffer, GError **error);

/* Makes the U and V of a located YUV frame part of it. Call this before it is
 * mapped or imported. */
gboolean pxl_input_add_chroma (PxlInput *input, GError **error);

/* Takes over @copy, which has the bytes of a buffer that cannot be mapped. It is
 * read in that one's place until the input is cleared. */
void pxl_input_use_copy (PxlInput *input, GstBuffer *copy);

/* Maps the planes of a located frame for reading, unless they are mapped
 * already. */
gboolean pxl_input_map (PxlInput *input, GError **error);

void pxl_input_clear (PxlInput *input);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PxlInput, pxl_input_clear)

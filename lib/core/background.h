/* A frame's background and its noise, on the host. A local one takes little
 * memory, since it is kept as its nodes. */
#pragma once

#include "background-map.h"

typedef struct PxlBackgroundSource PxlBackgroundSource;

typedef gboolean (*PxlReadBackground) (const PxlBackgroundSource *source,
    PxlBackgroundNode *nodes, GError **error);

/* How to get a background from the stage that has it, until the next frame. */
struct PxlBackgroundSource
{
  PxlBackgroundHead head;
  /* NULL if there is no background. */
  PxlReadBackground read;
  gpointer state, queue;
};

/* @mask is that of a running background, or NULL. */
PxlBackgroundMap *pxl_background_map_read (
    const PxlBackgroundSource *source, GBytes *mask, GError **error);

/* For a stage: fills @nodes from a mesh's arrays. */
void pxl_background_copy_mesh (const PxlBackgroundHead *head,
    const PxlTile *tiles, const gint32 *levels, const gint32 *noise,
    PxlBackgroundNode *nodes);

gsize pxl_background_map_bytes (const PxlBackgroundHead *head);

/* Writes the level or, with @of_noise, the standard deviation of a pixel before
 * any smoothing, for each pixel of the frame. It is NaN where there is none.
 * FALSE if the noise is asked for, and was not measured. */
gboolean pxl_background_map_expand (
    const PxlBackgroundMap *map, gboolean of_noise, gdouble *pixels);

/* Finds the boxes that overlap a given one, among many of any sizes. */
#pragma once

#include <glib.h>

typedef struct
{
  gdouble left, top, right, bottom;
} PxlBox;

static inline PxlBox
pxl_box_about (gdouble x, gdouble y, gdouble radius)
{
  return (PxlBox){ x - radius, y - radius, x + radius, y + radius };
}

typedef struct PxlBoxGrid PxlBoxGrid;

/* Takes over the @n @boxes, which lie in or near a frame of that size. */
PxlBoxGrid *pxl_box_grid_new (
    PxlBox *boxes, guint n, guint width, guint height);
void pxl_box_grid_free (PxlBoxGrid *grid);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlBoxGrid, pxl_box_grid_free)

/* The indices of those that overlap @box, each once. They are borrowed until the
 * next call. */
const guint *pxl_box_grid_find (PxlBoxGrid *grid, PxlBox box, guint *n_found);

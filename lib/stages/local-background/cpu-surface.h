/* The local background between its nodes, on the CPU. */
#pragma once

#include "cpu/q8.h"

/* It starts as zeros, and its arrays lie in @memory. */
typedef struct
{
  PxlScratch memory;
  PxlMesh mesh;
  /* Where the region's first column is in a PxlQ8Row. */
  guint first_column;

  /* These are kept while the geometry stays. @down is for each row of the
   * region. The others are for its columns, as the loop spread() takes them. */
  PxlBlend *down;
  gint32 *shares, *noise_shares;
  guint32 *starts;

  /* For each node. */
  gint32 *levels, *noise;
  /* For each row of nodes, @row_stride apart and laid out as a PxlQ8Row is:
   * its levels and noise interpolated for each column, and the least noise
   * between it and the next row of nodes. */
  gint32 *level_rows, *noise_rows, *least_noise_rows;
  /* Those levels again, for the left pixels of the cells and, half a stride on,
   * for the right ones. */
  gint32 *cell_level_rows;
  gsize row_stride;
} PxlSurface;

/* Makes room for the surface over the task's region. */
gboolean pxl_surface_open (PxlSurface *surface, const PxlCpuTask *task,
    const PxlMesh *mesh, GError **error);

/* Sets the levels of one @row of nodes. All @tiles have been measured. */
void pxl_surface_spread_levels (const PxlSurface *surface,
    const PxlCpuTask *task, const PxlTile *tiles, guint row);

/* The levels at the samples of @cell_row, one for each cell. */
PxlSurfaceRow pxl_surface_at_samples (
    const PxlSurface *surface, guint cell_row);

void pxl_surface_spread_noise (const PxlSurface *surface,
    const PxlCpuTask *task, const PxlTile *tiles, const PxlTileNoise *of_tiles);

/* Its state is a PxlSurface. */
extern const PxlRowBackground pxl_surface_background;

/* One row of the local background, as the vectorised loops read it. */
#pragma once

#include "mesh.h"

/* The surface lies between two rows of levels, by @share. */
typedef struct
{
  const gint32 *upper, *lower;
  gint32 share, lowest, highest;
} PxlSurfaceRow;

PXL_INLINE gint32
pxl_surface_level (const PxlSurfaceRow *surface, gsize i)
{
  return pxl_clamp (
      pxl_interpolate (surface->upper[i], surface->lower[i], surface->share),
      surface->lowest, surface->highest);
}

/* Bounds on a background, for the rows up to before @end_y. In each column its
 * level stays between that of @surface and what that would be with @last_share,
 * and its noise is at least @least_noise. */
typedef struct
{
  PxlSurfaceRow surface;
  gint32 last_share;
  const gint32 *least_noise;
  guint end_y;
} PxlEnvelope;

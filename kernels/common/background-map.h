/* A frame's background and its noise as they are kept, for the CPU and for
 * OpenCL devices that have doubles. */
#ifndef PXL_BACKGROUND_MAP_H
#define PXL_BACKGROUND_MAP_H

#include "doubles.h"
#include "mesh.h"

/* Both are Q8. The level is PXL_NO_SAMPLE where the mask hides all around. */
typedef struct
{
  gint32 level, noise;
} PxlBackgroundNode;

typedef struct
{
  guint32 width, height;
  PxlRegion region;
  guint32 has_noise;
  /* With no tiles, each pixel of the region is a node. */
  PxlMesh mesh;
  /* A level stands for @offset + level * @unit. */
  gdouble offset, unit;
  /* The share of a pixel's noise that smoothing has left in the nodes'. */
  gdouble noise_left;
} PxlBackgroundHead;

/* It has no pointers, so a copy of its bytes is a map too. Free it with
 * g_free(). */
typedef struct
{
  PxlBackgroundHead head;
  PxlBackgroundNode nodes[];
} PxlBackgroundMap;

/* As the stage interpolates, so that this is what was subtracted. */
PXL_INLINE PxlBackgroundNode
pxl_background_between (
    PXL_GLOBAL const PxlBackgroundMap *map, PxlBlend across, PxlBlend down)
{
  PXL_GLOBAL const PxlMesh *mesh = &map->head.mesh;
  /* This is map->nodes, which Oclgrind would take for an array of no elements. */
  PXL_GLOBAL const PxlBackgroundNode *nodes =
      (PXL_GLOBAL const PxlBackgroundNode *) (map + 1);
  gint32 levels[2], noise[2];

  for (guint32 i = 0; i < 2; i++) {
    PXL_GLOBAL const PxlBackgroundNode *row =
        nodes + (guint64) (i ? down.next : down.node) * mesh->x.n_tiles;
    PxlBackgroundNode left = row[across.node], right = row[across.next];

    if (left.level == PXL_NO_SAMPLE || right.level == PXL_NO_SAMPLE)
      return (PxlBackgroundNode){ PXL_NO_SAMPLE, 0 };
    levels[i] = pxl_interpolate (left.level, right.level, across.share);
    noise[i] = pxl_interpolate (
        left.noise, right.noise, pxl_without_extrapolation (across).share);
  }
  return (PxlBackgroundNode){
    pxl_clamp (pxl_interpolate (levels[0], levels[1], down.share), mesh->lowest,
        mesh->highest),
    pxl_interpolate (noise[0], noise[1], pxl_without_extrapolation (down).share)
  };
}

/* Of a local background, at a pixel of the frame or the nearest one of the
 * region. */
PXL_INLINE PxlBackgroundNode
pxl_background_at (PXL_GLOBAL const PxlBackgroundMap *map, gint32 x, gint32 y)
{
  PxlMeshAxis across = map->head.mesh.x, down = map->head.mesh.y;

  x = pxl_clamp (
      x - (gint32) map->head.region.left, 0, (gint32) across.n_pixels - 1);
  y = pxl_clamp (
      y - (gint32) map->head.region.top, 0, (gint32) down.n_pixels - 1);
  return pxl_background_between (map, pxl_blend_at (&across, (guint32) x),
      pxl_blend_at (&down, (guint32) y));
}

#endif

/* Subtracts a smooth surface through robust means of this frame's tiles, and
 * measures the noise about it. mesh.h has the arithmetic. */
#pragma once

#include "core/stage.h"
#include "mesh.h"

static inline gboolean
pxl_local_background_is_needed (const PxlTask *task)
{
  return task->plan->is_q8 && task->plan->q8.background == PXL_BACKGROUND_LOCAL;
}

static inline PxlMeshAxis
pxl_mesh_axis (guint n_pixels, guint tile_size)
{
  return (PxlMeshAxis){ n_pixels, (n_pixels + 1) / 2,
    MAX ((n_pixels + tile_size / 2) / tile_size, 1) };
}

static inline PxlMesh
pxl_mesh_for (const PxlPlan *plan)
{
  const PxlRegion *region = &plan->region;
  PxlMeshAxis x =
      pxl_mesh_axis (region->right - region->left, plan->q8.tile_size);
  PxlMeshAxis y =
      pxl_mesh_axis (region->bottom - region->top, plan->q8.tile_size);

  return (PxlMesh){ x, y,
    ((x.n_cells - 1) / x.n_tiles + 1) * ((y.n_cells - 1) / y.n_tiles + 1),
    plan->q8.lowest, plan->q8.highest, plan->q8.black, plan->q8.noise_floor,
    (guint32) (plan->q8.noise_left * 65536) };
}

extern const PxlStageCode pxl_local_background_cpu, pxl_local_background_opencl;

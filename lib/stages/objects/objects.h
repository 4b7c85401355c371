/* Selects the pixels of objects, by a model of the scene's background that it
 * learns from the frames. kernels/objects/scene.h describes that model.
 *
 * The bitmap is all that it finds, so the later stages read it as a bit mask,
 * and each point has the value 1. */
#pragma once

#include "cells.h"
#include "core/stage.h"

static inline gboolean
pxl_objects_is_needed (const PxlTask *task)
{
  return task->plan->objects.cell_size > 0;
}

/* Brings @params up to date for the plan's frame. They hold on to what stays the
 * same while the scene is learnt. */
void pxl_object_params_update (PxlObjectParams *params, const PxlPlan *plan);

static inline gsize
pxl_scene_bytes (const PxlSceneParams *params)
{
  return PXL_SCENE_FIXED_BYTES +
      (gsize) pxl_scene_plane (params) * PXL_SCENE_CELL_BYTES +
      (gsize) params->zone_columns * params->zone_rows * PXL_SCENE_ZONE_BYTES;
}

extern const PxlStageCode pxl_objects_cpu, pxl_objects_opencl;

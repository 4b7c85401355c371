/* The argument that the kernels of background=local have besides the
 * frame's. */
#ifndef PXL_MESH_PARAMS_H
#define PXL_MESH_PARAMS_H

#include "mesh.h"

typedef struct
{
  PxlMesh mesh;
  /* How many work-items share a tile: a power of two within a group. */
  guint32 lanes;
  /* Where the arrays of local-background.cl lie in the working buffer. The
   * tiles come first. */
  guint32 levels_offset_bytes, deviations_offset_bytes, noise_offset_bytes;
  guint32 blends_offset_bytes, samples_offset_bytes;
} PxlMeshParams;

#endif

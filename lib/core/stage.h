/* A stage is one step of the work on a frame, with code for each back end.
 * stages.c has the table that puts them in order. */
#pragma once

#include "plan.h"

typedef enum
{
  PXL_BACKEND_CPU,
  PXL_BACKEND_OPENCL,
  PXL_N_BACKENDS,
} PxlBackend;

/* What stages hand on to each other. */
typedef enum
{
  /* Each pixel's value, as the plan's rule gets it from the frame. */
  PXL_PRODUCT_VALUES = 1 << 0,
  PXL_PRODUCT_THRESHOLD = 1 << 1,
  /* One bit for each pixel of the region: whether it is selected. */
  PXL_PRODUCT_BITMAP = 1 << 2,
  /* The list. A stage that changes the bitmap puts it out of date. */
  PXL_PRODUCT_POINTS = 1 << 3,
  /* The values are Q8 from here on. A background comes with their noise. */
  PXL_PRODUCT_Q8 = 1 << 4,
} PxlProducts;

/* One frame on its way through the stages. Each back end extends it with the
 * products' contents: see PxlCpuTask and PxlOpenclTask. */
typedef struct
{
  const PxlPlan *plan;
  /* How to read the values: the plan's rule, or else that of its Q8 plane. */
  const PxlRule *rule;
  /* The products that are up to date. Stages set them as they write. */
  PxlProducts filled;
  /* The products that stages after the present one are going to write. */
  PxlProducts written_later;
  /* Those stages will only test the values and list the pixels that pass. The
   * present stage may do that for them, and fill the points. */
  gboolean only_selection_follows;
} PxlTask;

/* A stage's code for one back end. Its state starts as @state_size zero bytes,
 * and lasts as long as the stream. */
typedef struct
{
  gsize state_size;
  gboolean (*run) (PxlTask *task, gpointer state, GError **error);
  /* Frees what the state holds. */
  GDestroyNotify clear;
} PxlStageCode;

/* One stream's state of all stages, on one back end. */
typedef struct PxlStages PxlStages;

PxlStages *pxl_stages_new (PxlBackend backend);
void pxl_stages_free (PxlStages *stages);

/* Runs the stages that the plan needs, in order. That fills the points. */
gboolean pxl_stages_run (PxlStages *stages, PxlTask *task, GError **error);

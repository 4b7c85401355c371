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
  PXL_SLOT_VALUES = 1 << 0,
  PXL_SLOT_THRESHOLD = 1 << 1,
  /* One bit for each pixel of the region: whether it is selected. */
  PXL_SLOT_BITMAP = 1 << 2,
  /* The list. A stage that changes the bitmap puts it out of date. */
  PXL_SLOT_POINTS = 1 << 3,
  /* The values are fine from here on. A background comes with their noise. */
  PXL_SLOT_FINE = 1 << 4,
} PxlSlots;

/* One frame on its way through the stages. Each back end extends it with the
 * slots' contents: see PxlCpuRun and PxlOpenclRun. */
typedef struct
{
  const PxlPlan *plan;
  /* How to read the values: the plan's rule, or else that of its fine plane. */
  const PxlRule *rule;
  /* The slots that are up to date. Stages set them as they write. */
  PxlSlots filled;
  /* The slots that stages after the present one are going to write. */
  PxlSlots written_later;
  /* Those stages will only test the values and list the pixels that pass. The
   * present stage may do that for them, and fill the points. */
  gboolean only_selection_follows;
} PxlRun;

/* A stage's code for one back end. Its state starts as @state_size zero bytes,
 * and lasts as long as the stream. */
typedef struct
{
  gsize state_size;
  gboolean (*run) (PxlRun *run, gpointer state, GError **error);
  /* Frees what the state holds. */
  GDestroyNotify clear;
} PxlStageCode;

/* One stream's state of all stages, on one back end. */
typedef struct PxlStages PxlStages;

PxlStages *pxl_stages_new (PxlBackend backend);
void pxl_stages_free (PxlStages *stages);

/* Runs the stages that the plan needs, in order. That fills the points. */
gboolean pxl_stages_run (PxlStages *stages, PxlRun *run, GError **error);

#include "stage.h"

#include "log.h"
#include "stages/auto-threshold/auto-threshold.h"
#include "stages/closing/closing.h"
#include "stages/colour-gate/colour-gate.h"
#include "stages/compact/compact.h"
#include "stages/hold/hold.h"
#include "stages/local-background/local-background.h"
#include "stages/objects/objects.h"
#include "stages/peaks/peaks.h"
#include "stages/running-background/running-background.h"
#include "stages/select/select.h"
#include "stages/smooth/smooth.h"
#include "stages/strongest/strongest.h"
#include "stages/yuv-to-rgb/yuv-to-rgb.h"

typedef struct
{
  const gchar *name;
  PxlProducts reads, writes;
  gboolean (*is_needed) (const PxlTask *task);
  const PxlStageCode *code[PXL_N_BACKENDS];
} Stage;

#ifdef HAVE_OPENCL
#define OPENCL_CODE(name) &pxl_##name##_opencl
#else
#define OPENCL_CODE(name) NULL
#endif

/* clang-format off */
#define STAGE(name, reads, writes) \
  { #name, reads, writes, pxl_##name##_is_needed, { &pxl_##name##_cpu, OPENCL_CODE (name) } }

/* The order of the stages, for every back end. */
static const Stage table[] = {
  STAGE (yuv_to_rgb, PXL_PRODUCT_VALUES, PXL_PRODUCT_VALUES),
  STAGE (hold, PXL_PRODUCT_VALUES, 0),
  STAGE (smooth, PXL_PRODUCT_VALUES, PXL_PRODUCT_Q8),
  STAGE (local_background, PXL_PRODUCT_Q8, PXL_PRODUCT_Q8),
  STAGE (running_background, PXL_PRODUCT_Q8, PXL_PRODUCT_Q8),
  STAGE (auto_threshold, PXL_PRODUCT_VALUES, PXL_PRODUCT_THRESHOLD),
  STAGE (objects, PXL_PRODUCT_VALUES, PXL_PRODUCT_BITMAP),
  STAGE (select, PXL_PRODUCT_VALUES | PXL_PRODUCT_THRESHOLD, PXL_PRODUCT_BITMAP | PXL_PRODUCT_POINTS),
  STAGE (colour_gate, PXL_PRODUCT_BITMAP, PXL_PRODUCT_BITMAP),
  STAGE (closing, PXL_PRODUCT_BITMAP, PXL_PRODUCT_BITMAP),
  STAGE (peaks, PXL_PRODUCT_VALUES | PXL_PRODUCT_BITMAP, PXL_PRODUCT_BITMAP),
  STAGE (strongest, PXL_PRODUCT_VALUES | PXL_PRODUCT_BITMAP, PXL_PRODUCT_BITMAP),
  STAGE (compact, PXL_PRODUCT_VALUES | PXL_PRODUCT_BITMAP, PXL_PRODUCT_POINTS),
};
/* clang-format on */

#define N_STAGES G_N_ELEMENTS (table)

struct PxlStages
{
  PxlBackend backend;
  gpointer states[N_STAGES];
  /* One bit for each stage that the last frame ran. */
  guint last_ran;
};

PxlStages *
pxl_stages_new (PxlBackend backend)
{
  PxlStages *self = g_new0 (PxlStages, 1);

  self->backend = backend;
  for (guint i = 0; i < N_STAGES; i++)
    self->states[i] = g_malloc0 (table[i].code[backend]->state_size);
  return self;
}

void
pxl_stages_free (PxlStages *self)
{
  for (guint i = 0; i < N_STAGES; i++) {
    if (table[i].code[self->backend]->clear)
      table[i].code[self->backend]->clear (self->states[i]);
    g_free (self->states[i]);
  }
  g_free (self);
}

static PxlProducts
products_written_after (guint stage, const PxlTask *task)
{
  PxlProducts products = 0;

  for (guint i = stage + 1; i < N_STAGES; i++)
    if (table[i].is_needed (task))
      products |= table[i].writes;
  return products;
}

static gboolean
only_selection_follows (guint stage, const PxlTask *task)
{
  for (guint i = stage + 1; i < N_STAGES; i++)
    if (!(table[i].writes & PXL_PRODUCT_POINTS) && table[i].is_needed (task))
      return FALSE;
  return TRUE;
}

static void
log_stages (guint ran)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < N_STAGES; i++)
    if (ran & 1u << i)
      g_string_append_printf (names, " %s", table[i].name);
  PXL_LOG ("frames now go through the stages:%s", names->str);
}

gboolean
pxl_stages_run (PxlStages *self, PxlTask *task, GError **error)
{
  guint ran = 0;

  task->rule = &task->plan->rule;
  task->filled =
      PXL_PRODUCT_VALUES | (task->plan->automatic ? 0 : PXL_PRODUCT_THRESHOLD);
  for (guint i = 0; i < N_STAGES; i++) {
    const Stage *stage = &table[i];

    if (!stage->is_needed (task))
      continue;
    g_assert ((task->filled & stage->reads) == stage->reads);
    task->written_later = products_written_after (i, task);
    task->only_selection_follows = only_selection_follows (i, task);
    if (!stage->code[self->backend]->run (task, self->states[i], error))
      return FALSE;
    ran |= 1u << i;
  }
  g_assert (task->filled & PXL_PRODUCT_POINTS);

  if (ran != self->last_ran)
    log_stages (ran);
  self->last_ran = ran;
  return TRUE;
}

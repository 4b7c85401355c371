#include "cpu.h"

#include <string.h>

#include "core/log.h"
#include "core/match.h"
#include "instruction-sets.h"
#include "task.h"

typedef struct
{
  PxlEngine parent;
  PxlInstructionSet loops;
  PxlStages *stages;
  /* The last frame, for reference=previous, in the layout of
   * pxl_frame_packed(). */
  PxlScratch previous;
  PxlSpareList *spare;
  PxlBandLists bands;
} CpuEngine;

const gchar **
pxl_cpu_list (void)
{
  PxlInstructionSet sets[PXL_MAX_INSTRUCTION_SETS];
  guint n = pxl_instruction_sets_list (sets);
  const gchar **names = g_new0 (const gchar *, n + 1);

  for (guint i = 0; i < n; i++)
    names[i] = sets[i].name;
  return names;
}

/* @reference is in the layout of pxl_frame_packed(), or NULL. */
static PxlRowInput
make_row_input (const PxlPlan *plan, const guint8 *reference)
{
  PxlRowInput input = {
    .view.rule = plan->rule,
    .view.frame = pxl_plan_host_image (plan, plan->frame),
    .region = plan->region,
    .mask = plan->mask ? g_bytes_get_data (plan->mask, NULL) : NULL,
  };

  if (reference) {
    PxlFrame packed = pxl_frame_packed (&plan->frame->shape, reference);

    input.view.reference = pxl_plan_host_image (plan, &packed);
  }
  return input;
}

typedef struct
{
  const PxlCpuTask *task;
  PxlFrame to;
} FrameCopy;

/* Copies to the previous frame what the select stage has not. */
static void
keep_band (gpointer data, guint band)
{
  const FrameCopy *copy = data;
  const PxlCpuTask *task = copy->task;
  const PxlFrame *frame = task->parent.plan->frame;
  const PxlShape *shape = &frame->shape;
  PxlRegion kept = task->region_is_kept ? task->input.region : (PxlRegion){ 0 };
  gsize step_bytes = shape->format.layout.step_bytes;
  gsize row_bytes = pxl_shape_row_bytes (shape);

  for (guint p = 0; p < shape->format.n_planes; p++) {
    const PxlPlane *from = &frame->planes[p], *to = &copy->to.planes[p];

    for (gsize y = shape->height * band / task->n_bands;
         y < shape->height * (band + 1) / task->n_bands; y++) {
      const guint8 *source = from->data + y * from->stride_bytes;
      guint8 *row = (guint8 *) to->data + y * to->stride_bytes;
      gsize right = 0;

      if (y >= kept.top && y < kept.bottom) {
        memcpy (row, source, step_bytes * kept.first_word * PXL_WORD_PIXELS);
        right = step_bytes * kept.right;
      }
      memcpy (row + right, source + right, row_bytes - right);
    }
  }
}

static PxlJob *
cpu_submit (PxlEngine *engine, const PxlPlan *plan, GError **error)
{
  CpuEngine *self = (CpuEngine *) engine;
  const PxlShape *shape = &plan->frame->shape;
  gsize row_bytes = plan->is_q8 || plan->objects.cell_size
      ? (gsize) PXL_Q8_BYTES * shape->width
      : pxl_shape_row_bytes (shape);
  gsize region_bytes = row_bytes * (plan->region.bottom - plan->region.top);
  gsize list_bytes = sizeof (PxlPoint) * self->bands.last_stored;
  PxlCpuTask task = {
    .parent.plan = plan,
    .loops = &self->loops,
    .spare = self->spare,
    .bands = &self->bands,
    .n_bands = pxl_parallel_parts (plan->n_threads, region_bytes + list_bytes),
    .threshold = plan->threshold,
  };

  /* The frame after a gap is compared with the one before it. */
  if (!plan->frame->is_gap &&
      !pxl_scratch_resize (&self->previous,
          plan->keep_frame ? pxl_shape_packed_bytes (shape) : 0, error))
    return NULL;
  task.input = make_row_input (plan,
      plan->fixed_reference ? g_bytes_get_data (plan->fixed_reference, NULL)
                            : self->previous.data);
  if (!pxl_stages_run (self->stages, &task.parent, error)) {
    pxl_point_list_clear (&task.points);
    return NULL;
  }
  if (plan->keep_frame)
    pxl_parallel_run (keep_band,
        &(FrameCopy){ &task, pxl_frame_packed (shape, self->previous.data) },
        task.n_bands);
  return pxl_point_list_to_job (
      &task.points, task.total, task.threshold, self->spare);
}

static void
cpu_free (PxlEngine *engine)
{
  CpuEngine *self = (CpuEngine *) engine;

  pxl_stages_free (self->stages);
  pxl_scratch_clear (&self->previous);
  pxl_band_lists_clear (&self->bands);
  pxl_spare_list_unref (self->spare);
  g_free (self);
}

PxlEngine *
pxl_cpu_engine_new (const gchar *wanted, GError **error)
{
  static const PxlEngineMethods methods = { "cpu", cpu_submit, cpu_free };
  g_autofree const gchar **names = pxl_cpu_list ();
  gint index = wanted ? pxl_match_device (names, wanted, error) : 0;
  PxlInstructionSet sets[PXL_MAX_INSTRUCTION_SETS];
  CpuEngine *self;

  if (index < 0)
    return NULL;
  pxl_instruction_sets_list (sets);
  PXL_LOG ("using the instruction set %s; the fastest here is %s", names[index],
      names[0]);
  self = g_new0 (CpuEngine, 1);
  self->parent.methods = &methods;
  self->parent.device_name = sets[index].name;
  self->loops = sets[index];
  self->stages = pxl_stages_new (PXL_BACKEND_CPU);
  self->spare = pxl_spare_list_new ();
  pxl_band_lists_init (&self->bands);
  return &self->parent;
}

#include "run.h"

void
pxl_launcher_init (PxlLauncher *launcher, PxlDevice *device,
    cl_command_queue queue, guint group_size)
{
  *launcher = (PxlLauncher){ .device = device,
    .queue = queue,
    .group_size = pxl_program_first_group_size (device, group_size) };
}

void
pxl_launcher_clear (PxlLauncher *launcher)
{
  pxl_buffer_clear (&launcher->state);
  pxl_buffer_clear (&launcher->fine);
}

void
pxl_opencl_stage_state_clear (gpointer data)
{
  PxlOpenclStageState *state = data;

  pxl_program_clear (&state->program);
  pxl_buffer_clear (&state->buffer);
}

static PxlBufferImage
make_buffer_image (const PxlPlan *plan, const PxlDeviceImage *image)
{
  PxlBufferImage in_buffer;

  for (guint c = 0; c < 3; c++) {
    in_buffer.offset_bytes[c] = (guint32) image->offset_bytes[plan->plane[c]];
    in_buffer.stride_bytes[c] = (guint32) image->stride_bytes[plan->plane[c]];
  }
  return in_buffer;
}

static PxlKernelParams
make_params (const PxlPlan *plan)
{
  guint row_words = MAX (plan->region.row_words, 1);

  return (PxlKernelParams){
    .sigma = plan->sigma,
    .row_reciprocal = ((guint64) 1 << PXL_RECIPROCAL_BITS) / row_words + 1,
    .region = plan->region,
    .shift = plan->rule.layout.shift,
    .max = plan->rule.layout.max,
    .n_words = (guint32) pxl_plan_bitmap_words (plan),
    .compare = plan->compare,
    .automatic = plan->automatic,
    .peak_radius = plan->peak_radius,
    .threshold = plan->threshold,
    .threshold_high = plan->threshold_high,
    .cap = plan->cap,
    .strongest = plan->method == PXL_METHOD_STRONGEST,
    .fine_row_pixels = (guint32) pxl_plan_fine_row_pixels (plan),
    .noise_sigma = plan->fine.noise_sigma,
    .noise_plane_offset =
        plan->fine.has_noise ? (guint32) pxl_plan_fine_pixels (plan) : 0,
  };
}

/* A chunk is a whole number of tiles. That still holds if a later stage of this
 * frame has to halve the size of its groups. */
static void
cut_into_chunks (PxlOpenclRun *run)
{
  const PxlLauncher *launcher = run->launcher;
  gsize max_chunks =
      MIN (pxl_device_get_resident_groups (launcher->device), PXL_MAX_CHUNKS);
  gsize n_tiles = pxl_groups_for (run->params.n_words, launcher->group_size);
  gsize chunk_tiles = pxl_groups_for (n_tiles, max_chunks);

  run->n_chunks = pxl_groups_for (n_tiles, chunk_tiles);
  run->params.chunk_words = (guint32) (chunk_tiles * launcher->group_size);
}

void
pxl_opencl_run_set_inputs (PxlOpenclRun *run, const PxlInputs *inputs)
{
  run->inputs = *inputs;
  run->params.frame = make_buffer_image (run->parent.plan, &inputs->frame);
  run->params.reference =
      make_buffer_image (run->parent.plan, &inputs->reference);
}

gboolean
pxl_opencl_run_init (PxlOpenclRun *run, PxlLauncher *launcher,
    const PxlPlan *plan, const PxlInputs *inputs, const PxlListBuffer *list,
    PxlFence **done, GError **error)
{
  *run = (PxlOpenclRun){
    .parent.plan = plan,
    .launcher = launcher,
    .params = make_params (plan),
    .list = *list,
    .upload = inputs->ready,
    .done = done,
  };
  pxl_opencl_run_set_inputs (run, inputs);
  cut_into_chunks (run);
  return pxl_buffer_ensure_zeroed (
      &launcher->state, launcher->device, sizeof (PxlState), error);
}

static const PxlKernel *
load_program (PxlOpenclRun *run, PxlProgram *program,
    const PxlProgramSource *source, const PxlRule *rule, GError **error)
{
  const PxlPlan *plan = run->parent.plan;
  PxlLauncher *launcher = run->launcher;
  gboolean planar = rule == &plan->rule && plan->plane[0] != plan->plane[1];

  return pxl_program_load (program, source, launcher->device, rule, planar,
             &launcher->group_size, error)
      ? program->kernels
      : NULL;
}

const PxlKernel *
pxl_opencl_run_load (PxlOpenclRun *run, PxlProgram *program,
    const PxlProgramSource *source, GError **error)
{
  return load_program (run, program, source, run->parent.rule, error);
}

const PxlKernel *
pxl_opencl_run_load_for_any_rule (PxlOpenclRun *run, PxlProgram *program,
    const PxlProgramSource *source, GError **error)
{
  return load_program (run, program, source, NULL, error);
}

gboolean
pxl_opencl_run_replace_bitmap (
    PxlOpenclRun *run, PxlBuffer *buffer, GError **error)
{
  if (!pxl_buffer_ensure_size (buffer, run->launcher->device,
          pxl_shape_bitmap_bytes (&run->parent.plan->frame->shape), error))
    return FALSE;
  run->bitmap = buffer->mem;
  run->parent.filled |= PXL_SLOT_BITMAP;
  return TRUE;
}

/* Those of FRAME_ARGUMENTS, which start with the params. */
#define N_FRAME_ARGUMENTS 5u

static gboolean
set_arguments (const PxlOpenclRun *run, const PxlKernel *kernel,
    gconstpointer own, gsize own_size, const cl_mem *buffers, GError **error)
{
  const PxlInputs *inputs = &run->inputs;
  const cl_mem frame_buffers[N_FRAME_ARGUMENTS - 1] = {
    run->fine ? run->fine : inputs->frame.mem, inputs->reference.mem,
    inputs->mask, run->launcher->state.mem
  };
  cl_uint index = 0;
  gboolean ok = CL_CALL (error, clSetKernelArg, kernel->handle, index++,
      sizeof run->params, &run->params);

  for (gsize i = 0; ok && i < G_N_ELEMENTS (frame_buffers); i++)
    ok = CL_CALL (error, clSetKernelArg, kernel->handle, index++,
        sizeof (cl_mem), &frame_buffers[i]);
  if (ok && own)
    ok =
        CL_CALL (error, clSetKernelArg, kernel->handle, index++, own_size, own);
  return ok && pxl_kernel_set_buffers (kernel, index, buffers, error);
}

static gboolean
enqueue_kernel (PxlOpenclRun *run, const PxlKernel *kernel, gsize n_groups,
    PxlFence **done, GError **error)
{
  return pxl_kernel_enqueue (kernel, run->launcher->queue, n_groups,
      g_steal_pointer (&run->upload), done, error);
}

gboolean
pxl_opencl_run_launch_with (PxlOpenclRun *run, const PxlKernel *kernel,
    gsize n_groups, gconstpointer own, gsize own_size, const cl_mem *buffers,
    GError **error)
{
  return set_arguments (run, kernel, own, own_size, buffers, error) &&
      enqueue_kernel (run, kernel, n_groups, NULL, error);
}

gboolean
pxl_opencl_run_launch (PxlOpenclRun *run, const PxlKernel *kernel,
    gsize n_groups, const cl_mem *buffers, GError **error)
{
  return pxl_opencl_run_launch_with (
      run, kernel, n_groups, NULL, 0, buffers, error);
}

static void
describe_list (PxlOpenclRun *run)
{
  run->params.capacity = MIN (run->params.cap, run->list.capacity);
  run->params.points_offset_bytes = (guint32) run->list.items_offset_bytes;
  run->params.list_noise_offset_bytes = (guint32) run->list.noise_offset_bytes;
}

gboolean
pxl_opencl_run_write_list (PxlOpenclRun *run, const PxlKernel *kernel,
    gsize n_groups, gconstpointer own, gsize own_size, cl_mem buffer,
    GError **error)
{
  cl_mem list = run->list.mem;

  run->list_kernel = kernel;
  run->list_groups = n_groups;
  run->list_argument = N_FRAME_ARGUMENTS + (own ? 1 : 0) + (buffer ? 1 : 0);
  run->parent.filled |= PXL_SLOT_POINTS;
  describe_list (run);
  return set_arguments (run, kernel, own, own_size,
             buffer ? PXL_BUFFERS (buffer, list) : PXL_BUFFERS (list), error) &&
      enqueue_kernel (run, kernel, n_groups, run->done, error);
}

/* Makes the later kernels read their values from the fine plane. */
static void
use_fine_plane (PxlOpenclRun *run)
{
  run->fine = run->launcher->fine.mem;
  run->parent.rule = &run->parent.plan->fine.rule;
  run->params.frame = (PxlBufferImage){ .stride_bytes = { PXL_FINE_BYTES *
                                            run->params.fine_row_pixels } };
  run->params.max = run->parent.rule->layout.max;
}

gboolean
pxl_opencl_run_finish_strips (PxlOpenclRun *run, const PxlKernel kernels[2],
    gboolean run_once, gconstpointer own, gsize own_size, cl_mem buffer,
    GError **error)
{
  const PxlPlan *plan = run->parent.plan;
  PxlLauncher *launcher = run->launcher;
  gboolean appends = run->parent.only_selection_follows &&
      plan->method == PXL_METHOD_APPEND && !(run_once && run->list_may_grow) &&
      kernels->group_size >= PXL_WORD_PIXELS;
  gsize n_strips =
      pxl_groups_for (plan->region.bottom - plan->region.top, PXL_STRIP_ROWS) *
      plan->region.row_words * PXL_WORD_PIXELS;
  gsize plane_bytes = PXL_FINE_BYTES *
      (pxl_plan_fine_pixels (plan) + run->params.noise_plane_offset);
  gsize n_groups = pxl_groups_for (n_strips, kernels->group_size);

  if (appends)
    return pxl_opencl_run_write_list (
        run, &kernels[1], n_groups, own, own_size, buffer, error);
  if (!pxl_buffer_ensure_size (
          &launcher->fine, launcher->device, plane_bytes, error) ||
      !pxl_opencl_run_launch_with (run, &kernels[0], n_groups, own, own_size,
          buffer ? PXL_BUFFERS (buffer, launcher->fine.mem)
                 : PXL_BUFFERS (launcher->fine.mem),
          error))
    return FALSE;
  use_fine_plane (run);
  return TRUE;
}

gboolean
pxl_opencl_run_rewrite_list (PxlOpenclRun *run, const PxlListBuffer *list,
    PxlFence **done, GError **error)
{
  const PxlKernel *kernel = run->list_kernel;

  run->list = *list;
  describe_list (run);
  return CL_CALL (error, clSetKernelArg, kernel->handle, 0, sizeof run->params,
             &run->params) &&
      pxl_kernel_set_buffers (
          kernel, run->list_argument, PXL_BUFFERS (list->mem), error) &&
      enqueue_kernel (run, kernel, run->list_groups, done, error);
}

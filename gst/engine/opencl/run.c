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
make_params (const PxlPlan *plan, const PxlInputs *inputs)
{
  guint row_words = MAX (plan->region.row_words, 1);

  return (PxlKernelParams){
    .sigma = plan->sigma,
    .row_reciprocal = ((guint64) 1 << PXL_RECIPROCAL_BITS) / row_words + 1,
    .frame = make_buffer_image (plan, &inputs->frame),
    .reference = make_buffer_image (plan, &inputs->reference),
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

gboolean
pxl_opencl_run_init (PxlOpenclRun *run, PxlLauncher *launcher,
    const PxlPlan *plan, const PxlInputs *inputs, const PxlListBuffer *list,
    PxlFence **done, GError **error)
{
  *run = (PxlOpenclRun){
    .parent.plan = plan,
    .launcher = launcher,
    .params = make_params (plan, inputs),
    .inputs = inputs,
    .list = *list,
    .upload = inputs->ready,
    .done = done,
  };
  cut_into_chunks (run);
  return pxl_buffer_ensure_zeroed (
      &launcher->state, launcher->device, sizeof (PxlState), error);
}

const PxlKernel *
pxl_opencl_run_load (PxlOpenclRun *run, PxlProgram *program,
    const PxlProgramSource *source, GError **error)
{
  PxlLauncher *launcher = run->launcher;

  return pxl_program_load (program, source, launcher->device, run->parent.plan,
             &launcher->group_size, error)
      ? program->kernels
      : NULL;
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

static gboolean
set_arguments (const PxlOpenclRun *run, const PxlKernel *kernel,
    const cl_mem *buffers, GError **error)
{
  const PxlInputs *inputs = run->inputs;
  const cl_mem frame_buffers[] = { inputs->frame.mem, inputs->reference.mem,
    inputs->mask, run->launcher->state.mem };
  cl_uint index = 0;
  gboolean ok = CL_CALL (error, clSetKernelArg, kernel->handle, index++,
      sizeof run->params, &run->params);

  for (gsize i = 0; ok && i < G_N_ELEMENTS (frame_buffers); i++)
    ok = CL_CALL (error, clSetKernelArg, kernel->handle, index++,
        sizeof (cl_mem), &frame_buffers[i]);
  return ok && pxl_kernel_set_buffers (kernel, index, buffers, error);
}

static gboolean
enqueue_kernel (PxlOpenclRun *run, const PxlKernel *kernel, gsize n_groups,
    const cl_mem *buffers, PxlFence **done, GError **error)
{
  return set_arguments (run, kernel, buffers, error) &&
      pxl_kernel_enqueue (kernel, run->launcher->queue, n_groups,
          g_steal_pointer (&run->upload), done, error);
}

gboolean
pxl_opencl_run_launch (PxlOpenclRun *run, const PxlKernel *kernel,
    gsize n_groups, const cl_mem *buffers, GError **error)
{
  return enqueue_kernel (run, kernel, n_groups, buffers, NULL, error);
}

gboolean
pxl_opencl_run_write_list (PxlOpenclRun *run, const PxlKernel *kernel,
    gsize n_groups, cl_mem bitmap, GError **error)
{
  const PxlListBuffer *list = &run->list;

  run->list_kernel = kernel;
  run->list_groups = n_groups;
  run->list_bitmap = bitmap;
  run->params.capacity = MIN (run->params.cap, list->capacity);
  run->params.points_offset_bytes = (guint32) list->items_offset_bytes;
  run->parent.filled |= PXL_SLOT_POINTS;
  return enqueue_kernel (run, kernel, n_groups,
      bitmap ? PXL_BUFFERS (bitmap, list->mem) : PXL_BUFFERS (list->mem),
      run->done, error);
}

gboolean
pxl_opencl_run_rewrite_list (
    PxlOpenclRun *run, const PxlListBuffer *list, GError **error)
{
  g_assert (run->list_kernel);
  run->list = *list;
  return pxl_opencl_run_write_list (
      run, run->list_kernel, run->list_groups, run->list_bitmap, error);
}

/* For each frame: start its upload, take a list, enqueue the stages' kernels,
 * and return without waiting for them. */
#include "opencl.h"

#include "core/log.h"
#include "growing-job.h"

/* A list with a cap up to this has room for all of it: 16 MiB, which every
 * device can allocate. Others grow with the points. */
#define MAX_FIXED_CAP (1u << 21)
/* Without a cap, this many lists at a time have room for a whole frame of at
 * most that size. That is enough for the frames in flight, and spares each the
 * wait for the count of the one before. Further lists grow, so that results
 * which are kept take little memory. */
#define MAX_WHOLE_LISTS 24
/* Growing lists shrink after they were mostly empty for this many frames. */
#define SHRINK_FRAMES 16

typedef struct
{
  PxlEngine parent;
  PxlDevice *device;
  cl_command_queue queue;
  PxlUploader *uploader;
  PxlLauncher launcher;
  PxlStages *stages;
  PxlJobSource *jobs;
  /* For lists that grow. */
  guint growing_capacity, n_sparse_frames;
  /* The last frame's job, if its list grows and may yet be written again. */
  PxlJob *unfinished;
} OpenclEngine;

static void
shrink_if_sparse (OpenclEngine *self, guint stored, guint capacity)
{
  if (stored > capacity / 4)
    self->n_sparse_frames = 0;
  if (++self->n_sparse_frames <= SHRINK_FRAMES)
    return;
  self->n_sparse_frames = 0;
  self->growing_capacity = 2 * stored;
  if (pxl_list_round_capacity (self->growing_capacity, sizeof (PxlPoint)) <
      capacity)
    PXL_LOG ("lists shrink from %u points, since frames now have about %u",
        capacity, stored);
}

static gboolean
finish_growing_job (OpenclEngine *self, GError **error)
{
  guint stored, capacity;

  if (!self->unfinished)
    return TRUE;
  if (!pxl_growing_job_finish (
          g_steal_pointer (&self->unfinished), &stored, &capacity, error))
    return FALSE;
  if (stored > capacity)
    self->growing_capacity = stored;
  shrink_if_sparse (self, stored, capacity);
  return TRUE;
}

/* Makes *@job a growing one. It is settled at once if its frame was not
 * uploaded, since the memory that the kernels read in place is about to go. */
static gboolean
let_list_grow (
    OpenclEngine *self, PxlJob **job, const PxlOpenclTask *task, GError **error)
{
  const PxlPlan *plan = task->parent.plan;
  const PxlHeader *header;

  if (plan->frame_cap == PXL_MAX_POINTS &&
      !((header = pxl_job_read_header (*job, error)) &&
          pxl_plan_check_total (plan, header->total, error)))
    return FALSE;
  self->unfinished = *job = pxl_growing_job_new (*job, self->jobs, task);
  return task->inputs.ready || finish_growing_job (self, error);
}

/* The whole lists may take a quarter of the device's largest buffer between
 * them. */
static gboolean
can_spare_a_whole_list (OpenclEngine *self, guint n_pixels)
{
  guint64 n_lists = pxl_job_source_count_whole_lists (self->jobs) + 1;
  guint64 bytes = pxl_list_round_capacity (n_pixels, sizeof (PxlPoint)) *
      (sizeof (PxlPoint) + sizeof (guint32));

  return n_lists <= MAX_WHOLE_LISTS &&
      n_lists * bytes <= self->device->max_buffer_bytes / 4;
}

/* *@grows says whether its list may turn out too small. */
static PxlJob *
make_job (OpenclEngine *self, const PxlPlan *plan, PxlListBuffer *list,
    gboolean *grows, GError **error)
{
  gboolean with_noise = plan->q8.has_noise;

  *grows = plan->frame_cap > MAX_FIXED_CAP ||
      (plan->uncapped && !can_spare_a_whole_list (self, plan->frame_cap));
  if (plan->uncapped && !*grows)
    return pxl_device_job_new_whole (
        self->jobs, plan->frame_cap, with_noise, list, error);
  return pxl_device_job_new (self->jobs,
      *grows ? self->growing_capacity : plan->frame_cap, with_noise, list,
      error);
}

static PxlJob *
process_frame (OpenclEngine *self, const PxlPlan *plan, GError **error)
{
  g_autoptr (PxlFence) done = NULL;
  g_autoptr (PxlJob) job = NULL;
  PxlListBuffer list;
  PxlOpenclTask task;
  PxlInputs inputs;
  gboolean grows;

  if ((!pxl_uploader_keeps_inputs (self->uploader, plan) &&
          !finish_growing_job (self, error)) ||
      !pxl_uploader_begin (self->uploader, plan, &inputs, error) ||
      !finish_growing_job (self, error) ||
      !(job = make_job (self, plan, &list, &grows, error)) ||
      !pxl_opencl_task_init (
          &task, &self->launcher, plan, &inputs, &list, &done, error))
    return NULL;
  task.list_may_grow = grows;
  if (!pxl_stages_run (self->stages, &task.parent, error) ||
      !pxl_device_job_start (job, inputs.ready, done, self->queue, error) ||
      !CL_CALL (error, clFlush, self->queue) ||
      (grows && !let_list_grow (self, &job, &task, error)) ||
      !pxl_uploader_end (self->uploader, plan, done, error))
    return NULL;
  return g_steal_pointer (&job);
}

static PxlJob *
opencl_submit (PxlEngine *engine, const PxlPlan *plan, GError **error)
{
  OpenclEngine *self = (OpenclEngine *) engine;
  GError *failure = NULL;
  PxlJob *job = process_frame (self, plan, &failure);

  if (job)
    return job;
  /* The caller is about to let go of the frame, which commands may still
   * read. */
  finish_growing_job (self, NULL);
  pxl_uploader_drain (self->uploader);
  pxl_device_propagate_failure (self->device, error, failure);
  return NULL;
}

static void
opencl_free (PxlEngine *engine)
{
  OpenclEngine *self = (OpenclEngine *) engine;

  finish_growing_job (self, NULL);
  g_clear_pointer (&self->uploader, pxl_uploader_free);
  g_clear_pointer (&self->jobs, pxl_job_source_close);
  pxl_stages_free (self->stages);
  pxl_launcher_clear (&self->launcher);
  CL_CLEAR (self->queue, clReleaseCommandQueue);
  pxl_device_unref (self->device);
  g_free (self);
}

PxlEngine *
pxl_opencl_engine_new (PxlDevice *device, guint group_size, GError **error)
{
  static const PxlEngineMethods methods = { "opencl", opencl_submit,
    opencl_free };
  OpenclEngine *self = g_new0 (OpenclEngine, 1);

  self->parent.methods = &methods;
  self->parent.device_name = device->name;
  self->device = pxl_device_ref (device);
  self->stages = pxl_stages_new (PXL_BACKEND_OPENCL);
  if (!CL_MAKE (error, self->queue, clCreateCommandQueue, device->context,
          device->id, 0) ||
      !(self->uploader = pxl_uploader_new (device, self->queue, error)) ||
      !(self->jobs = pxl_job_source_new (
            device, "points", sizeof (PxlPoint), error))) {
    opencl_free (&self->parent);
    return NULL;
  }
  pxl_launcher_init (&self->launcher, device, self->queue, group_size);
  return &self->parent;
}

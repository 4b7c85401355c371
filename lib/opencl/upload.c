#include "upload.h"

#include "external-memory.h"

/* Frames take turns in three device buffers. While one is being written,
 * kernels read the one before it, and with reference=previous the one before
 * that. */
#define N_BUFFERS 3

typedef struct
{
  PxlTransferTarget target;
  PxlDeviceImage image;
  /* The last kernel that reads it, as the frame or as the reference. */
  PxlFence *last_read;
} FrameBuffer;

/* A mask or fixed reference. It is uploaded only when it is replaced. */
typedef struct
{
  GBytes *bytes;
  PxlBuffer buffer;
} Picture;

struct PxlUploader
{
  PxlDevice *device;
  cl_command_queue queue;
  /* Borrowed. */
  cl_command_queue kernel_queue;
  PxlCrew *copier;
  FrameBuffer buffers[N_BUFFERS];
  /* The index of the one that was written last. */
  guint newest;
  Picture reference, mask;
  /* What pxl_uploader_begin() did for this frame. */
  gboolean was_transferred, must_wait;
  PxlSharedMemory *acquired;
};

PxlUploader *
pxl_uploader_new (
    PxlDevice *device, cl_command_queue kernel_queue, GError **error)
{
  PxlUploader *self = g_new0 (PxlUploader, 1);

  self->device = pxl_device_ref (device);
  self->kernel_queue = kernel_queue;
  self->copier = pxl_transfer_copier_new ();
  if (!CL_MAKE (error, self->queue, clCreateCommandQueue, device->context,
          device->id, 0))
    g_clear_pointer (&self, pxl_uploader_free);
  return self;
}

static void
clear_picture (Picture *picture)
{
  g_clear_pointer (&picture->bytes, g_bytes_unref);
  pxl_buffer_clear (&picture->buffer);
}

/* The queue whose commands read this frame's own memory. */
static cl_command_queue
get_reading_queue (const PxlUploader *self)
{
  return self->was_transferred ? self->queue : self->kernel_queue;
}

static gboolean
release_if_acquired (PxlUploader *self, GError **error)
{
  return !self->acquired ||
      pxl_external_memory_release (
          g_steal_pointer (&self->acquired), get_reading_queue (self), error);
}

void
pxl_uploader_drain (PxlUploader *self)
{
  pxl_crew_wait (self->copier);
  release_if_acquired (self, NULL);
  if (self->queue)
    CL_CALL (NULL, clFinish, self->queue);
  for (guint i = 0; i < N_BUFFERS; i++)
    pxl_fence_wait (self->buffers[i].target.written, NULL);
  CL_CALL (NULL, clFinish, self->kernel_queue);
}

void
pxl_uploader_free (PxlUploader *self)
{
  pxl_uploader_drain (self);
  pxl_crew_free (self->copier);
  for (guint i = 0; i < N_BUFFERS; i++) {
    pxl_fence_unref (self->buffers[i].last_read);
    pxl_transfer_target_clear (&self->buffers[i].target);
  }
  clear_picture (&self->reference);
  clear_picture (&self->mask);
  CL_CLEAR (self->queue, clReleaseCommandQueue);
  pxl_device_unref (self->device);
  g_free (self);
}

/* A new picture gets a new buffer: kernels may still be reading the old one. */
static gboolean
update_picture (
    PxlUploader *self, Picture *picture, GBytes *bytes, GError **error)
{
  if (picture->bytes == bytes)
    return TRUE;
  clear_picture (picture);
  if (!bytes)
    return TRUE;
  if (!pxl_buffer_replace (&picture->buffer, self->device, CL_MEM_READ_ONLY,
          g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error))
    return FALSE;
  picture->bytes = g_bytes_ref (bytes);
  return TRUE;
}

PxlDeviceImage
pxl_device_image_of (cl_mem mem, const PxlFrame *frame)
{
  PxlDeviceImage image = { .mem = mem };

  for (guint p = 0; p < pxl_frame_n_planes (frame); p++) {
    image.offset_bytes[p] = frame->planes[p].offset_bytes;
    image.stride_bytes[p] = frame->planes[p].stride_bytes;
  }
  return image;
}

/* Planes keep their stride, so that each is one linear transfer. */
static gboolean
lay_out_frame (PxlUploader *self, FrameBuffer *buffer, const PxlFrame *frame,
    GError **error)
{
  gsize bytes = 0;

  for (guint p = 0; p < pxl_frame_n_planes (frame); p++) {
    PxlExtent all = pxl_frame_extent (frame, p, 0, frame->shape.height);
    gsize lead_bytes = (gsize) -all.start;

    buffer->image.offset_bytes[p] = (bytes + lead_bytes + 15) / 16 * 16;
    buffer->image.stride_bytes[p] = frame->planes[p].stride_bytes;
    bytes = buffer->image.offset_bytes[p] - lead_bytes + all.bytes;
  }
  if (!pxl_transfer_target_ensure_size (
          &buffer->target, self->device, bytes, error))
    return FALSE;
  buffer->image.mem = buffer->target.buffer.mem;
  return TRUE;
}

/* Whether @next starts where @transfer ends, on the host and on the device, as
 * the planes of a whole frame usually do. One transfer costs less than two. */
static gboolean
follows_on (const PxlTransfer *transfer, const PxlTransfer *next)
{
  const PxlPlane *from = transfer->from;

  /* Two blocks that were pinned separately may lie side by side. */
  return from->data && from->memory == next->from->memory &&
      from->shared == next->from->shared && from->loan == next->from->loan &&
      from->data + transfer->from_offset_bytes + transfer->bytes ==
      next->from->data + next->from_offset_bytes &&
      transfer->to_offset_bytes + transfer->bytes == next->to_offset_bytes;
}

/* Only the rows and planes that the plan reads are transferred. A frame that is
 * kept goes whole, since the next one may have another region or channel. */
static gboolean
transfer_frame (
    PxlUploader *self, FrameBuffer *buffer, const PxlPlan *plan, GError **error)
{
  const PxlFrame *frame = plan->input;
  const PxlShape *shape = &frame->shape;
  guint top = plan->keep_frame ? 0 : plan->region.top;
  guint bottom = plan->keep_frame ? shape->height : plan->region.bottom;
  gboolean all_planes = plan->keep_frame || plan->has_gate ||
      plan->objects.reads_colour || pxl_components (&plan->rule) > 1;
  PxlTransfer transfers[PXL_MAX_PLANES];
  guint n_transfers = 0;

  if (!pxl_fence_wait (buffer->last_read, error) ||
      !lay_out_frame (self, buffer, frame, error))
    return FALSE;
  for (guint p = 0; p < pxl_frame_n_planes (frame); p++) {
    PxlExtent rows = pxl_frame_extent (frame, p, top, bottom);
    PxlTransfer transfer = {
      .queue = self->queue,
      .device = self->device,
      .copier = self->copier,
      .n_threads = plan->n_threads,
      .from = &frame->planes[p],
      .to = &buffer->target,
      .from_offset_bytes = rows.start,
      .to_offset_bytes =
          (gsize) ((gssize) buffer->image.offset_bytes[p] + rows.start),
      .bytes = rows.bytes,
    };

    if (!all_planes && p != plan->plane[0])
      continue;
    if (n_transfers > 0 && follows_on (&transfers[n_transfers - 1], &transfer))
      transfers[n_transfers - 1].bytes += transfer.bytes;
    else
      transfers[n_transfers++] = transfer;
  }
  for (guint i = 0; i < n_transfers; i++)
    if (!pxl_transfer_enqueue (&transfers[i], &self->must_wait, error))
      return FALSE;
  return CL_CALL (error, clFlush, self->queue);
}

gboolean
pxl_uploader_keeps_inputs (const PxlUploader *self, const PxlPlan *plan)
{
  return self->mask.bytes == plan->mask &&
      self->reference.bytes == plan->fixed_reference;
}

gboolean
pxl_uploader_begin (
    PxlUploader *self, const PxlPlan *plan, PxlInputs *inputs, GError **error)
{
  const PxlFrame *frame = plan->input;
  gboolean on_device = frame->planes[0].memory == PXL_MEMORY_DEVICE;

  *inputs = (PxlInputs){ 0 };
  if (!update_picture (self, &self->mask, plan->mask, error) ||
      !update_picture (self, &self->reference, plan->fixed_reference, error))
    return FALSE;
  inputs->mask = self->mask.buffer.mem;
  if (plan->fixed_reference) {
    PxlFrame fixed = pxl_frame_packed (
        &plan->frame->shape, g_bytes_get_data (plan->fixed_reference, NULL));

    inputs->reference =
        pxl_device_image_of (self->reference.buffer.mem, &fixed);
  } else if (plan->keep_frame) {
    inputs->reference = self->buffers[self->newest].image;
  }

  self->must_wait = FALSE;
  self->was_transferred =
      plan->keep_frame || (!on_device && pxl_plan_bitmap_words (plan) > 0);
  if (on_device && frame->planes[0].shared->owner == PXL_OWNER_CUDA) {
    if (!pxl_external_memory_acquire (
            frame->planes[0].shared, get_reading_queue (self), error))
      return FALSE;
    self->acquired = frame->planes[0].shared;
  }
  if (self->was_transferred) {
    guint next = (self->newest + 1) % N_BUFFERS;

    if (!transfer_frame (self, &self->buffers[next], plan, error))
      return FALSE;
    self->newest = next;
    inputs->frame = self->buffers[next].image;
    inputs->ready = self->buffers[next].target.written;
  } else if (on_device) {
    inputs->frame = pxl_device_image_of (frame->planes[0].shared->mem, frame);
  }
  return TRUE;
}

gboolean
pxl_uploader_end (
    PxlUploader *self, const PxlPlan *plan, PxlFence *done, GError **error)
{
  const PxlPlane *planes = plan->input->planes;
  FrameBuffer *newest = &self->buffers[self->newest];
  FrameBuffer *previous =
      &self->buffers[(self->newest + N_BUFFERS - 1) % N_BUFFERS];
  PxlFence *last_read = self->was_transferred ? newest->target.written : done;

  if (self->was_transferred)
    pxl_fence_set (&newest->last_read, done);
  if (plan->keep_frame)
    pxl_fence_set (&previous->last_read, done);
  if (self->acquired)
    return release_if_acquired (self, error);
  if (self->must_wait)
    return pxl_fence_wait (last_read, error);
  for (guint p = 0; p < pxl_frame_n_planes (plan->input); p++)
    if ((planes[p].memory == PXL_MEMORY_PINNED_WRITER_WAITS ||
            planes[p].memory == PXL_MEMORY_DEVICE) &&
        (p == 0 || planes[p].shared != planes[p - 1].shared))
      pxl_shared_memory_set_reader (planes[p].shared, last_read);
  return TRUE;
}

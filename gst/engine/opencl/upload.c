#include "upload.h"

#include <string.h>

#include "parallel.h"

/* One being written, one being read, and the one before as its reference. */
#define N_SLOTS 3

typedef struct
{
  PxlBuffer buffer;
  PxlDeviceImage image;
  PxlBlock *staging;
  PxlFence *written, *last_read;
} Slot;

/* A mask or fixed reference, uploaded when it is another one. */
typedef struct
{
  GBytes *bytes;
  PxlBuffer buffer;
} Picture;

struct PxlUploader
{
  PxlDevice *device;
  cl_command_queue queue;
  Slot slots[N_SLOTS];
  /* The slot last written to. */
  guint current;
  Picture reference, mask;
  /* What pxl_uploader_end() has to do for this frame. */
  gboolean wrote_slot, reads_caller_memory;
};

typedef struct
{
  guint8 *to;
  const guint8 *from;
  gsize bytes;
  guint n_parts;
} Copy;

PxlUploader *
pxl_uploader_new (PxlDevice *device, GError **error)
{
  PxlUploader *self = g_new0 (PxlUploader, 1);

  self->device = pxl_device_ref (device);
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

void
pxl_uploader_drain (PxlUploader *self)
{
  if (self->queue)
    CL_CALL (NULL, clFinish, self->queue);
  for (guint i = 0; i < N_SLOTS; i++)
    pxl_fence_wait (self->slots[i].written, NULL);
}

void
pxl_uploader_free (PxlUploader *self)
{
  pxl_uploader_drain (self);
  for (guint i = 0; i < N_SLOTS; i++) {
    Slot *slot = &self->slots[i];

    pxl_fence_unref (slot->written);
    pxl_fence_unref (slot->last_read);
    pxl_buffer_clear (&slot->buffer);
    g_clear_pointer (&slot->staging, pxl_block_free);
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
  if (!CL_MAKE (error, picture->buffer.mem, clCreateBuffer,
          self->device->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
          g_bytes_get_size (bytes), (gpointer) g_bytes_get_data (bytes, NULL)))
    return FALSE;
  picture->bytes = g_bytes_ref (bytes);
  return TRUE;
}

static PxlDeviceImage
image_in (cl_mem mem, const PxlFrame *frame)
{
  PxlDeviceImage image = { .mem = mem };

  for (guint p = 0; p < frame->shape.format.n_planes; p++) {
    image.offset_bytes[p] = frame->planes[p].offset_bytes;
    image.stride_bytes[p] = frame->planes[p].stride_bytes;
  }
  return image;
}

static void
copy_part (gpointer data, guint part)
{
  const Copy *copy = data;
  gsize start = copy->bytes / copy->n_parts * part;
  gsize end = part + 1 < copy->n_parts ? start + copy->bytes / copy->n_parts
                                       : copy->bytes;

  memcpy (copy->to + start, copy->from + start, end - start);
}

/* Sends @bytes, starting @skip_bytes into @plane, to @offset_bytes in @slot. */
static gboolean
send (PxlUploader *self, Slot *slot, const PxlPlane *plane, gsize skip_bytes,
    gsize offset_bytes, gsize bytes, guint n_threads, GError **error)
{
  Copy copy = { .bytes = bytes,
    .n_parts = pxl_parallel_parts (n_threads, bytes) };
  gboolean staged = FALSE;

  if (plane->memory == PXL_MEMORY_DEVICE) {
    self->reads_caller_memory = TRUE;
    return CL_ENQUEUE (error, &slot->written, NULL, clEnqueueCopyBuffer,
        self->queue, plane->block->mem, slot->buffer.mem,
        plane->offset_bytes + skip_bytes, offset_bytes, bytes);
  }

  /* The driver copies ordinary memory with one thread, and one of ours is no
   * faster. Several are. */
  copy.from = plane->data + skip_bytes;
  if (plane->memory == PXL_MEMORY_ORDINARY && copy.n_parts > 1) {
    if (!slot->staging &&
        !(slot->staging =
                pxl_block_new (self->device, slot->buffer.bytes, error)))
      return FALSE;
    staged = slot->staging->mem != NULL;
  }
  if (staged) {
    copy.to = slot->staging->data + offset_bytes;
    pxl_parallel_run (copy_part, &copy, copy.n_parts);
  } else if (plane->memory != PXL_MEMORY_GUARDED) {
    self->reads_caller_memory = TRUE;
  }
  return CL_ENQUEUE (error, &slot->written, NULL, clEnqueueWriteBuffer,
      self->queue, slot->buffer.mem, CL_FALSE, offset_bytes, bytes,
      staged ? copy.to : copy.from);
}

/* Planes keep their stride, so each is one linear transfer. */
static gboolean
write_slot (PxlUploader *self, Slot *slot, const PxlPlan *plan, GError **error)
{
  const PxlFrame *frame = plan->frame;
  const PxlShape *shape = &frame->shape;
  /* The next frame may have another region or channel. */
  guint top = plan->keep_frame ? 0 : plan->region.top;
  guint bottom = plan->keep_frame ? shape->height : plan->region.bottom;
  gsize bytes = 0;

  if (!pxl_fence_wait (slot->last_read, error))
    return FALSE;
  for (guint p = 0; p < shape->format.n_planes; p++) {
    gsize stride_bytes = frame->planes[p].stride_bytes;

    slot->image.offset_bytes[p] = bytes = (bytes + 15) / 16 * 16;
    slot->image.stride_bytes[p] = stride_bytes;
    bytes += pxl_shape_span_bytes (shape, stride_bytes, shape->height);
  }
  if (!pxl_buffer_fit (&slot->buffer, self->device, bytes, error))
    return FALSE;
  slot->image.mem = slot->buffer.mem;
  if (slot->staging && slot->staging->bytes != slot->buffer.bytes)
    g_clear_pointer (&slot->staging, pxl_block_free);

  for (guint p = 0; p < shape->format.n_planes; p++) {
    const PxlPlane *plane = &frame->planes[p];
    gsize skip_bytes = top * plane->stride_bytes;

    if ((plan->keep_frame || pxl_components (&plan->rule) > 1 ||
            p == plan->plane[0]) &&
        !send (self, slot, plane, skip_bytes,
            slot->image.offset_bytes[p] + skip_bytes,
            pxl_shape_span_bytes (shape, plane->stride_bytes, bottom - top),
            plan->n_threads, error))
      return FALSE;
  }
  return CL_CALL (error, clFlush, self->queue);
}

gboolean
pxl_uploader_begin (
    PxlUploader *self, const PxlPlan *plan, PxlInputs *inputs, GError **error)
{
  const PxlFrame *frame = plan->frame;
  gboolean on_device = frame->planes[0].memory == PXL_MEMORY_DEVICE;

  *inputs = (PxlInputs){ 0 };
  if (!update_picture (self, &self->mask, plan->mask, error) ||
      !update_picture (self, &self->reference, plan->fixed_reference, error))
    return FALSE;
  inputs->mask = self->mask.buffer.mem;
  if (plan->fixed_reference) {
    PxlFrame fixed = pxl_frame_packed (
        &frame->shape, g_bytes_get_data (plan->fixed_reference, NULL));

    inputs->reference = image_in (self->reference.buffer.mem, &fixed);
  } else if (plan->keep_frame) {
    inputs->reference = self->slots[self->current].image;
  }

  self->reads_caller_memory = FALSE;
  self->wrote_slot =
      plan->keep_frame || (!on_device && pxl_plan_words (plan) > 0);
  if (self->wrote_slot) {
    Slot *slot = &self->slots[(self->current + 1) % N_SLOTS];

    if (!write_slot (self, slot, plan, error))
      return FALSE;
    self->current = (self->current + 1) % N_SLOTS;
    inputs->frame = slot->image;
    inputs->ready = slot->written;
  } else if (on_device) {
    inputs->frame = image_in (frame->planes[0].block->mem, frame);
  }
  return TRUE;
}

gboolean
pxl_uploader_end (
    PxlUploader *self, const PxlPlan *plan, PxlFence *done, GError **error)
{
  const PxlFrame *frame = plan->frame;
  Slot *slot = &self->slots[self->current];

  if (!self->wrote_slot)
    return frame->planes[0].memory != PXL_MEMORY_DEVICE ||
        pxl_fence_wait (done, error);

  pxl_fence_set (&slot->last_read, done);
  if (plan->keep_frame)
    pxl_fence_set (
        &self->slots[(self->current + N_SLOTS - 1) % N_SLOTS].last_read, done);
  if (self->reads_caller_memory)
    return pxl_fence_wait (slot->written, error);
  for (guint p = 0; p < frame->shape.format.n_planes; p++)
    if (frame->planes[p].memory == PXL_MEMORY_GUARDED &&
        (p == 0 || frame->planes[p].block != frame->planes[p - 1].block))
      pxl_block_set_reader (frame->planes[p].block, slot->written);
  return TRUE;
}

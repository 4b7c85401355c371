#include "transfer.h"

#include <string.h>

#include "cpu/parallel.h"

/* The first path: from other memory on the device. */
static gboolean
copy_on_device (const PxlTransfer *transfer, GError **error)
{
  const PxlPlane *from = transfer->from;

  return CL_ENQUEUE (error, &transfer->to->written, NULL, clEnqueueCopyBuffer,
      transfer->queue, from->shared->mem, transfer->to->buffer.mem,
      (gsize) ((gssize) from->offset_bytes + transfer->from_offset_bytes),
      transfer->to_offset_bytes, transfer->bytes);
}

/* The second path: straight from the host. From pinned memory that is one DMA
 * transfer; ordinary memory the driver copies first, with one thread. */
static gboolean
write_from_host (const PxlTransfer *transfer, const guint8 *data,
    PxlFence *after, GError **error)
{
  return CL_ENQUEUE (error, &transfer->to->written, after, clEnqueueWriteBuffer,
      transfer->queue, transfer->to->buffer.mem, CL_FALSE,
      transfer->to_offset_bytes, transfer->bytes, data);
}

typedef struct
{
  guint8 *to;
  const guint8 *from;
  gsize bytes;
  guint n_parts;
  /* For a copy behind the stream: what keeps @from, and the user event that lets
   * the write start. */
  GBytes *loan;
  PxlFence *copied;
} Copy;

static void
copy_part (gpointer data, guint part)
{
  const Copy *copy = data;
  gsize start = copy->bytes / copy->n_parts * part;
  gsize end = part + 1 < copy->n_parts ? start + copy->bytes / copy->n_parts
                                       : copy->bytes;

  memcpy (copy->to + start, copy->from + start, end - start);
}

/* If the driver refuses to complete the event, it may still let it fail. */
static void
copy_and_signal (gpointer data, gpointer unused)
{
  Copy *copy = data;

  pxl_parallel_run (copy_part, copy, copy->n_parts);
  g_bytes_unref (copy->loan);
  if (!CL_CALL (NULL, clSetUserEventStatus, copy->copied->event, CL_COMPLETE))
    CL_CALL (
        NULL, clSetUserEventStatus, copy->copied->event, CL_OUT_OF_RESOURCES);
  pxl_fence_unref (copy->copied);
  g_free (copy);
}

PxlCrew *
pxl_transfer_copier_new (void)
{
  return pxl_crew_new (copy_and_signal, NULL);
}

static gboolean
write_when_copied (const PxlTransfer *transfer, Copy copy, GError **error)
{
  g_autoptr (PxlFence) copied = NULL;
  cl_event event;

  if (!CL_MAKE (error, event, clCreateUserEvent, transfer->device->context))
    return FALSE;
  copied = pxl_fence_new (event, "Copying a frame");
  copy.loan = g_bytes_ref (transfer->from->loan);
  pxl_fence_set (&copy.copied, copied);
  pxl_crew_give (
      transfer->copier, g_memdup2 (&copy, sizeof copy), 1, PXL_MAX_PLANES);
  return write_from_host (transfer, copy.to, copied, error);
}

/* The third path: several threads copy ordinary memory into pinned memory,
 * which is faster than the driver's one. A single thread of ours would not
 * be. */
static gboolean
write_through_staging (
    const PxlTransfer *transfer, guint n_parts, GError **error)
{
  Copy copy = { transfer->to->staging->data + transfer->to_offset_bytes,
    transfer->from->data + transfer->from_offset_bytes, transfer->bytes,
    n_parts, NULL, NULL };

  if (transfer->from->loan)
    return write_when_copied (transfer, copy, error);
  pxl_parallel_run (copy_part, &copy, n_parts);
  return write_from_host (transfer, copy.to, NULL, error);
}

gboolean
pxl_transfer_enqueue (
    const PxlTransfer *transfer, gboolean *must_wait, GError **error)
{
  PxlMemory memory = transfer->from->memory;
  PxlTransferTarget *to = transfer->to;
  guint n_parts = pxl_parallel_parts (transfer->n_threads, transfer->bytes);

  g_assert (transfer->to_offset_bytes + transfer->bytes <= to->buffer.bytes);
  if (memory == PXL_MEMORY_DEVICE)
    return copy_on_device (transfer, error);
  /* With unified memory the driver's own copy is the only one. */
  if (memory == PXL_MEMORY_ORDINARY && n_parts > 1 &&
      !transfer->device->is_unified) {
    if (!to->staging &&
        !(to->staging = pxl_shared_memory_new (
              transfer->device, to->buffer.bytes, error)))
      return FALSE;
    /* Staging memory that could not be pinned would only add a copy. */
    if (to->staging->mem)
      return write_through_staging (transfer, n_parts, error);
  }
  if (memory != PXL_MEMORY_PINNED_WRITER_WAITS)
    *must_wait = TRUE;
  return write_from_host (transfer,
      transfer->from->data + transfer->from_offset_bytes, NULL, error);
}

gboolean
pxl_transfer_target_ensure_size (
    PxlTransferTarget *target, PxlDevice *device, gsize bytes, GError **error)
{
  if (!pxl_buffer_ensure_size (&target->buffer, device, bytes, error))
    return FALSE;
  if (target->staging && target->staging->bytes != target->buffer.bytes)
    g_clear_pointer (&target->staging, pxl_shared_memory_free);
  return TRUE;
}

void
pxl_transfer_target_clear (PxlTransferTarget *target)
{
  g_clear_pointer (&target->written, pxl_fence_unref);
  g_clear_pointer (&target->staging, pxl_shared_memory_free);
  pxl_buffer_clear (&target->buffer);
}

#include "held-frame.h"

#include "error.h"

PxlHeldFrame *
pxl_held_frame_new (guint width, guint height)
{
  PxlHeldFrame *frame = g_new (PxlHeldFrame, 1);

  *frame = (PxlHeldFrame){
    .n_references = 1, .width = width, .height = height, .unit = 1
  };
  g_mutex_init (&frame->fetch_lock);
  return frame;
}

PxlHeldFrame *
pxl_held_frame_ref (PxlHeldFrame *frame)
{
  g_atomic_int_inc (&frame->n_references);
  return frame;
}

void
pxl_held_frame_unref (PxlHeldFrame *frame)
{
  if (!g_atomic_int_dec_and_test (&frame->n_references))
    return;
  if (frame->on_device)
    frame->free_on_device (frame->on_device);
  g_free (frame->values);
  g_free (frame->background);
  g_mutex_clear (&frame->fetch_lock);
  g_free (frame);
}

gboolean
pxl_held_frame_complete (PxlHeldFrame *frame, GError **error)
{
  gboolean ok;

  g_mutex_lock (&frame->fetch_lock);
  ok = frame->background || !frame->fetch_background ||
      (frame->background = frame->fetch_background (frame, error));
  g_mutex_unlock (&frame->fetch_lock);
  return ok;
}

gboolean
pxl_held_frame_allocate (PxlHeldFrame *frame, GError **error)
{
  if (!frame->values)
    frame->values = g_try_new (gfloat, (gsize) frame->width * frame->height);
  return frame->values ||
      PXL_FAIL (error, PXL_ERROR_MEMORY,
          "Out of memory for a copy of a frame of %ux%u. Use smaller frames.",
          frame->width, frame->height);
}

PxlHeldFrame *
pxl_held_frame_pool_take (PxlHeldFramePool *pool, guint width, guint height)
{
  for (gsize i = 0; i < G_N_ELEMENTS (pool->frames); i++) {
    PxlHeldFrame **frame = &pool->frames[i];

    if (*frame && ((*frame)->width != width || (*frame)->height != height))
      g_clear_pointer (frame, pxl_held_frame_unref);
    if (!*frame)
      *frame = pxl_held_frame_new (width, height);
    if (g_atomic_int_get (&(*frame)->n_references) == 1) {
      g_clear_pointer (&(*frame)->background, g_free);
      (*frame)->fetch_background = NULL;
      return pxl_held_frame_ref (*frame);
    }
  }
  return pxl_held_frame_new (width, height);
}

void
pxl_held_frame_pool_clear (gpointer data)
{
  PxlHeldFramePool *pool = data;

  for (gsize i = 0; i < G_N_ELEMENTS (pool->frames); i++)
    g_clear_pointer (&pool->frames[i], pxl_held_frame_unref);
}

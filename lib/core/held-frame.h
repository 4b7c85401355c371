/* A copy of a frame's values, which outlives the frame so that its blobs can be
 * measured. It lies where the frame was worked on. It is reference-counted, and
 * does not change once it has a reader. */
#pragma once

#include "background.h"

typedef struct PxlHeldFrame PxlHeldFrame;

struct PxlHeldFrame
{
  /* Atomic. */
  gint n_references;
  guint width, height;
  /* Each pixel's code value, row by row, or NaN if it is masked. Just one of
   * these two is set: see stages/hold/opencl.h for the second. */
  gfloat *values;
  gpointer on_device;
  GDestroyNotify free_on_device;

  /* A code value stands for @origin + value * @unit in the image's own units. */
  gdouble origin, unit;
  /* The code value of a saturated sensor. */
  gdouble largest;
  /* The local background and its noise, in code values. It is NULL if the frame
   * had nothing to look at. */
  PxlBackgroundMap *background;
  /* Set instead of that while it is on its way from a device. */
  PxlBackgroundMap *(*fetch_background) (
      const PxlHeldFrame *frame, GError **error);
  GMutex fetch_lock;
  guint n_threads;
};

/* It has no values yet. */
PxlHeldFrame *pxl_held_frame_new (guint width, guint height);
PxlHeldFrame *pxl_held_frame_ref (PxlHeldFrame *frame);
void pxl_held_frame_unref (PxlHeldFrame *frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlHeldFrame, pxl_held_frame_unref)

/* Waits for its background, if that is on its way. Any thread. */
gboolean pxl_held_frame_complete (PxlHeldFrame *frame, GError **error);

/* Gives it room for values on the host, unless it has that. */
gboolean pxl_held_frame_allocate (PxlHeldFrame *frame, GError **error);

/* A stream's frames are used again, since new memory costs more than filling it.
 * It has only as many as were held at once, and starts as zeros. */
typedef struct
{
  PxlHeldFrame *frames[32];
} PxlHeldFramePool;

/* A frame that nobody else reads. It still has any memory for values. */
PxlHeldFrame *pxl_held_frame_pool_take (
    PxlHeldFramePool *pool, guint width, guint height);

/* Takes a PxlHeldFramePool, and so serves to clear a stage's state. */
void pxl_held_frame_pool_clear (gpointer pool);

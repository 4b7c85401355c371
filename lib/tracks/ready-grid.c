#include "ready-grid.h"

#include "linker.h"

struct PxlReadyGrid
{
  PxlResult *with_blobs;

  /* Guards the rest until it is taken. */
  GMutex lock;
  gboolean is_filled, is_taken;
  PxlCentre *centres;
  PxlSpotGrid grid;
};

PxlReadyGrid *
pxl_ready_grid_new (PxlResult *with_blobs)
{
  PxlReadyGrid *self = g_atomic_rc_box_new0 (PxlReadyGrid);

  self->with_blobs = pxl_result_ref (with_blobs);
  g_mutex_init (&self->lock);
  return self;
}

PxlReadyGrid *
pxl_ready_grid_ref (PxlReadyGrid *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PxlReadyGrid *self = data;

  pxl_result_unref (self->with_blobs);
  g_mutex_clear (&self->lock);
  g_free (self->centres);
  pxl_spot_grid_clear (&self->grid);
}

void
pxl_ready_grid_unref (PxlReadyGrid *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

void
pxl_ready_grid_fill (PxlReadyGrid *self)
{
  const PxlBlobListing *blobs = &self->with_blobs->blobs;

  if (!pxl_result_wait_for (self->with_blobs, PXL_NEED_BLOBS, NULL))
    return;
  g_mutex_lock (&self->lock);
  if (!self->is_taken &&
      (self->centres = g_try_new (PxlCentre, blobs->stored))) {
    for (guint i = 0; i < blobs->stored; i++)
      self->centres[i] = pxl_centre_of_blob (blobs->data, i);
    self->is_filled =
        pxl_spot_grid_fill (&self->grid, self->centres, blobs->stored);
  }
  g_mutex_unlock (&self->lock);
}

PxlSpotGrid *
pxl_ready_grid_take (PxlReadyGrid *self)
{
  g_mutex_lock (&self->lock);
  self->is_taken = TRUE;
  g_mutex_unlock (&self->lock);
  return self->is_filled ? &self->grid : NULL;
}

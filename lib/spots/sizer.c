#include "sizer.h"

#include <math.h>

#include "core/log.h"

/* A size is held while measurements lie within this factor of it. */
#define TOLERANCE 1.25
/* Every so many frames a list is watched, for half as many. */
#define WATCH_FRAMES 8
/* The regular measurements are first one frame apart for so many pixels, and at
 * last one for so many. A large frame thus spreads its cost over more frames. */
#define FIRST_PIXELS_PER_FRAME 16384
#define LAST_PIXELS_PER_FRAME 256

void
pxl_sizer_clear (PxlSizer *self)
{
  g_clear_pointer (&self->watched, pxl_result_unref);
  *self = (PxlSizer){ 0 };
}

/* A few pixels pass the threshold by chance. */
static gboolean
is_far_more (guint total, guint other)
{
  return total > other + other / 2 + 8;
}

static void
see_total (PxlSizer *self, guint total)
{
  if (!self->knows_total)
    self->total = total;
  self->knows_total = TRUE;
  self->total_has_changed = is_far_more (total, self->total) ||
      (total > 0 && is_far_more (self->total, total));
}

/* Counts a frame, and returns whether it is to be measured. */
static gboolean
count_frame (PxlSizer *self)
{
  if (++self->age % WATCH_FRAMES == WATCH_FRAMES / 2 && self->watched) {
    g_autoptr (PxlResult) watched = g_steal_pointer (&self->watched);
    const PxlListing *listing =
        pxl_result_wait_for (watched, PXL_NEED_COUNTS, NULL);

    if (listing)
      see_total (self, listing->total);
  }
  return self->age >= self->interval || self->rival > 0 ||
      (self->total_has_changed && self->age >= self->patience);
}

gboolean
pxl_sizer_begin_frame (
    PxlSizer *self, const PxlShape *shape, const PxlSettings *settings)
{
  if (self->follows)
    return FALSE;
  if (!pxl_shape_equal (shape, &self->shape) ||
      settings->compare != self->compare ||
      settings->channel != self->channel) {
    pxl_sizer_clear (self);
    self->shape = *shape;
    self->compare = settings->compare;
    self->channel = settings->channel;
  }
  return count_frame (self);
}

static gboolean
are_alike (gdouble size, gdouble other)
{
  return size < TOLERANCE * other && other < TOLERANCE * size;
}

void
pxl_sizer_add_measurement (PxlSizer *self, PxlSpotShape spots)
{
  guint n_pixels = self->shape.width * self->shape.height;
  guint first = MAX (n_pixels / FIRST_PIXELS_PER_FRAME, 16),
        last = MAX (n_pixels / LAST_PIXELS_PER_FRAME, 64);
  gboolean is_news =
      spots.size > 0 && !are_alike (spots.size, self->spots.size);

  if (is_news &&
      (self->spots.size == 0 || are_alike (spots.size, self->rival))) {
    PXL_LOG ("the spots are %.2f pixels wide", spots.size);
    self->spots = spots;
    self->spots.size = round (100 * spots.size) / 100;
    self->interval = first;
    self->patience = 0;
    self->rival = 0;
  } else {
    if (self->total_has_changed)
      self->patience = MIN (2 * self->patience + 1, last);
    if (self->age >= self->interval)
      self->interval = CLAMP (2 * self->interval, first, last);
    self->rival = is_news && self->rival == 0 ? spots.size : 0;
  }
  self->age = 0;
  self->knows_total = self->total_has_changed = FALSE;
  g_clear_pointer (&self->watched, pxl_result_unref);
}

gboolean
pxl_sizer_notices_spots (PxlSizer *self, guint total)
{
  see_total (self, total);
  return !self->follows && self->total_has_changed &&
      self->age >= self->patience;
}

void
pxl_sizer_end_frame (PxlSizer *self, PxlResult *list)
{
  if (self->spots.size > 0 && self->age % WATCH_FRAMES == 0 && !self->watched)
    self->watched = pxl_result_ref (list);
}

gboolean
pxl_sizer_accept_frame (PxlSizer *self, PxlResult *list)
{
  const PxlListing *listing = pxl_result_wait_for (list, PXL_NEED_COUNTS, NULL);
  PxlSizer next = *self;

  if (!listing || list->spots.size != self->spots.size ||
      list->spots.are_alike != self->spots.are_alike ||
      list->spots.are_apart != self->spots.are_apart)
    return FALSE;
  if (next.watched)
    pxl_result_ref (next.watched);
  if (count_frame (&next) ||
      (next.spots.size == 0 &&
          pxl_sizer_notices_spots (&next, listing->total))) {
    pxl_sizer_clear (&next);
    return FALSE;
  }
  pxl_sizer_end_frame (&next, list);
  pxl_sizer_clear (self);
  *self = next;
  return TRUE;
}

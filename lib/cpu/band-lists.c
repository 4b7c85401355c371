#include "band-lists.h"

#include <string.h>

/* A band's memory is given up if it holds this many times what was needed. */
#define MOST_EXCESS 8
#define ALWAYS_KEPT_POINTS 16384
/* A thread copies its points fastest itself, from its own cache. Fewer than these
 * are not worth its waiting to learn where they go. */
#define LEAST_POINTS_TO_WAIT_WITH 8192

G_STATIC_ASSERT (PXL_MAX_THREADS <= 64);

void
pxl_band_lists_init (PxlBandLists *self)
{
  *self = (PxlBandLists){ 0 };
  g_mutex_init (&self->lock);
  g_cond_init (&self->band_ended);
}

void
pxl_band_lists_clear (PxlBandLists *self)
{
  for (guint band = 0; band < PXL_MAX_THREADS; band++)
    pxl_point_list_clear (&self->lists[band]);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->band_ended);
}

static void
give_up (PxlPointList *list)
{
  pxl_point_list_clear (list);
  list->allocated = 0;
}

void
pxl_band_lists_begin (PxlBandLists *self, guint n_bands, guint cap,
    gboolean has_noise, PxlSpareList *spare)
{
  PxlPointList *first = self->lists;
  gsize guess = MIN (self->last_stored, cap);

  for (guint band = 0; band < PXL_MAX_THREADS; band++) {
    PxlPointList *list = &self->lists[band];

    if (list->data && (band >= n_bands || list->has_noise != has_noise))
      give_up (list);
    *list = (PxlPointList){ list->data, list->noise, list->allocated,
      .cap = cap, .has_noise = has_noise };
  }
  self->ended = 0;
  self->has_waiter = FALSE;
  if (cap > 0 && !has_noise)
    pxl_spare_list_take (spare, first);
  if (guess > first->allocated)
    pxl_point_list_grow (first, guess + guess / 8 + 512);
}

static void
copy_points (
    PxlPointList *whole, guint start, const PxlPointList *from, gsize n)
{
  memcpy (whole->data + start, from->data, n * sizeof *from->data);
  if (from->has_noise)
    memcpy (whole->noise + start, from->noise, n * sizeof *from->noise);
}

/* Bands are started in order, so those that this waits for are under way. */
void
pxl_band_lists_end_band (PxlBandLists *self, guint band)
{
  const PxlPointList *list = &self->lists[band];
  gboolean copies = band > 0 && list->stored >= LEAST_POINTS_TO_WAIT_WITH;
  gsize start = 0;

  g_mutex_lock (&self->lock);
  self->ended |= (guint64) 1 << band;
  /* A broadcast is a system call even if nobody waits. */
  if (self->has_waiter)
    g_cond_broadcast (&self->band_ended);
  self->has_waiter |= copies;
  for (guint above = 0; copies && above < band; above++) {
    while (!(self->ended >> above & 1))
      g_cond_wait (&self->band_ended, &self->lock);
    start += self->lists[above].stored;
  }
  g_mutex_unlock (&self->lock);
  self->is_copied[band] = copies &&
      start + list->stored <=
          MIN (self->lists[0].allocated, self->lists[0].cap);
  if (self->is_copied[band])
    copy_points (&self->lists[0], (guint) start, list, list->stored);
}

PxlPointList
pxl_band_lists_join (PxlBandLists *self, guint n_bands)
{
  PxlPointList whole = self->lists[0];

  self->lists[0] = (PxlPointList){ 0 };
  for (guint band = 1; band < n_bands; band++) {
    const PxlPointList *list = &self->lists[band];
    guint start = whole.stored, n = MIN (list->stored, whole.cap - start);

    if (n > 0 && pxl_point_list_claim (&whole, n) && !self->is_copied[band])
      copy_points (&whole, start, list, n);
    whole.total += list->total - n;
    whole.out_of_memory |= list->out_of_memory;
  }
  /* A cap of 0 only counts, and says nothing about the memory needed. */
  if (whole.cap == 0)
    return whole;
  self->last_stored = whole.stored;
  for (PxlPointList *list = &self->lists[1]; list < &self->lists[n_bands];
       list++)
    if (list->allocated >
        MAX ((gsize) MOST_EXCESS * list->stored, ALWAYS_KEPT_POINTS))
      give_up (list);
  return whole;
}

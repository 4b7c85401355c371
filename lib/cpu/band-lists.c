#include "band-lists.h"

#include <string.h>

#include "parallel.h"

/* A band's memory is given up if it holds this many times what was needed. */
#define MOST_EXCESS 8
#define ALWAYS_KEPT_POINTS 16384

void
pxl_band_lists_clear (PxlBandLists *self)
{
  for (guint band = 0; band < PXL_MAX_THREADS; band++)
    pxl_point_list_clear (&self->lists[band]);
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
  if (cap > 0 && !has_noise)
    pxl_spare_list_take (spare, first);
  if (guess > first->allocated)
    pxl_point_list_grow (first, guess + guess / 8 + 512);
}

typedef struct
{
  const PxlPointList *lists;
  PxlPointList whole;
  /* Where each band's points go, and where the last one's end. */
  guint starts[PXL_MAX_THREADS + 1];
  guint n_bands, n_parts;
} Joining;

static void
copy_bands (gpointer data, guint part)
{
  const Joining *joining = data;

  for (guint band = 1 + part; band < joining->n_bands;
       band += joining->n_parts) {
    const PxlPointList *from = &joining->lists[band];
    gsize start = joining->starts[band], n = joining->starts[band + 1] - start;

    if (n > 0)
      memcpy (joining->whole.data + start, from->data, n * sizeof *from->data);
    if (n > 0 && from->has_noise)
      memcpy (
          joining->whole.noise + start, from->noise, n * sizeof *from->noise);
  }
}

/* The others' points are copied behind those of the first band. */
PxlPointList
pxl_band_lists_join (PxlBandLists *self, guint n_bands)
{
  Joining joining = { self->lists, self->lists[0], .n_bands = n_bands };
  PxlPointList *whole = &joining.whole;
  guint stored = joining.starts[1] = whole->stored;

  self->lists[0] = (PxlPointList){ 0 };
  for (guint band = 1; band < n_bands; band++) {
    const PxlPointList *list = &self->lists[band];

    stored += MIN (list->stored, whole->cap - stored);
    joining.starts[band + 1] = stored;
    whole->total += list->total;
    whole->out_of_memory |= list->out_of_memory;
  }
  if (stored > whole->stored &&
      (stored <= whole->allocated || pxl_point_list_grow (whole, stored))) {
    joining.n_parts = pxl_parallel_parts (
        n_bands - 1, sizeof (PxlPoint) * (stored - whole->stored));
    pxl_parallel_run (copy_bands, &joining, joining.n_parts);
    whole->stored = stored;
  }
  /* A cap of 0 only counts, and says nothing about the memory needed. */
  if (whole->cap == 0)
    return *whole;
  self->last_stored = whole->stored;
  for (PxlPointList *list = &self->lists[1]; list < &self->lists[n_bands];
       list++)
    if (list->allocated >
        MAX ((gsize) MOST_EXCESS * list->stored, ALWAYS_KEPT_POINTS))
      give_up (list);
  return *whole;
}

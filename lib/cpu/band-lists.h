/* The lists that the threads fill, one for each band of a frame's rows, and their
 * joining into one. A stream keeps their memory, since fresh pages cost more than
 * the points on them. */
#pragma once

#include "core/settings.h"
#include "points.h"

typedef struct
{
  PxlPointList lists[PXL_MAX_THREADS];
  /* The length of the last joined list, as a guess at the next. */
  guint last_stored;

  /*< private >*/
  GMutex lock;
  GCond band_ended;
  /* A bit for each band. */
  guint64 ended;
  /* A band that has ended may be waiting for those above it. */
  gboolean has_waiter;
  /* Its points stand behind those of the first list already. */
  gboolean is_copied[PXL_MAX_THREADS];
} PxlBandLists;

void pxl_band_lists_init (PxlBandLists *bands);
void pxl_band_lists_clear (PxlBandLists *bands);

/* Empties the first @n_bands lists. The first may get the memory in @spare. */
void pxl_band_lists_begin (PxlBandLists *bands, guint n_bands, guint cap,
    gboolean has_noise, PxlSpareList *spare);

/* Each band's thread calls this when it has found all its points. */
void pxl_band_lists_end_band (PxlBandLists *bands, guint band);

/* A list for the caller, with their points in order up to the cap. */
PxlPointList pxl_band_lists_join (PxlBandLists *bands, guint n_bands);

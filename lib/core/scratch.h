/* Working memory that is kept from frame to frame, since fresh pages cost more
 * than most work on them. */
#pragma once

#include <glib.h>

/* It starts as zeros. */
typedef struct
{
  gpointer data;
  gsize bytes;
} PxlScratch;

/* The same as an array of @type. */
#define PXL_SCRATCH_OF(type) \
  union                      \
  {                          \
    PxlScratch scratch;      \
    type *at;                \
  }

/* Makes it exactly this large. What it held stays, as far as that fits. */
gboolean pxl_scratch_resize (PxlScratch *scratch, gsize bytes, GError **error);

/* Room for @n elements of @type, or NULL. Those of them that it held stay.
 * Memory that is about as large as that is not resized. */
#define PXL_RESERVE(scratch, type, n) \
  ((type *) pxl_scratch_reserve (scratch, n, sizeof (type)))
gpointer pxl_scratch_reserve (PxlScratch *scratch, guint64 n, gsize size);

/* Takes a PxlScratch, and so serves to clear a stage's state. */
void pxl_scratch_clear (gpointer scratch);

/* Fetches a record that may lie across three cache lines. */
#define PXL_PREFETCH_RECORD(record)                                         \
  (__builtin_prefetch (record),                                             \
      __builtin_prefetch ((const gchar *) (record) + sizeof *(record) / 2), \
      __builtin_prefetch ((const gchar *) ((record) + 1) - 1))

/* Working arrays that are kept from frame to frame. */
#pragma once

#include <glib.h>

/* @data has room for at least @n items of @item_bytes afterwards, and keeps its
 * contents. Returns FALSE, and changes nothing, if there is no memory. */
static inline gboolean
pxl_make_room (gpointer *data, gsize *capacity, gsize n, gsize item_bytes)
{
  gsize wanted = n + n / 2 + 16;
  gpointer larger;

  if (*data && n <= *capacity)
    return TRUE;
  if (!(larger = g_try_realloc_n (*data, wanted, item_bytes)))
    return FALSE;
  *data = larger;
  *capacity = wanted;
  return TRUE;
}

#define PXL_ARRAY(type) \
  struct                \
  {                     \
    union               \
    {                   \
      type *at;         \
      gpointer memory;  \
    };                  \
    gsize capacity;     \
  }

/* For a PXL_ARRAY, which starts as zeros and whose memory is for g_free(). */
#define PXL_MAKE_ROOM(array, n) \
  pxl_make_room (&(array).memory, &(array).capacity, n, sizeof *(array).at)

/* An OpenCL layer that counts calls and objects, and makes calls fail. Load it
 * with OPENCL_LAYERS, and reach its state through the symbol "layer". */
#pragma once

#include <glib.h>

typedef struct
{
  GMutex lock;
  /* The name of each call so far. */
  GPtrArray *calls;
  /* Objects made or retained, less those released. */
  gint n_objects;
  gsize bytes_read, bytes_written;

  /* If set, the next kernel waits for this cl_event as well. */
  gpointer kernel_gate;
  /* If set, creating a larger buffer fails as it does past a device's limit. */
  gsize max_buffer_bytes;

  /* The call with this name fails when the countdown reaches 0: at once, or
   * with @late by not running and completing its event with an error. */
  const gchar *victim;
  gint countdown;
  gboolean late, fired;
  gboolean break_builds;
  /* See build-cache.h. */
  gboolean reuses_builds;
} Layer;

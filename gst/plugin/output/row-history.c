#include "row-history.h"

#include <gst/pixellist/result-private.h>

struct PxlRowHistory
{
  /* From a list's key to its GQueue. */
  GHashTable *lists;
};

static void
columns_free (gpointer data)
{
  PxlCommonColumns *columns = data;

  if (columns->start) {
    g_string_free (columns->start, TRUE);
    g_string_free (columns->times, TRUE);
  }
  g_free (columns);
}

static void
frames_free (gpointer frames)
{
  g_queue_free_full (frames, columns_free);
}

PxlRowHistory *
pxl_row_history_new (void)
{
  PxlRowHistory *self = g_new (PxlRowHistory, 1);

  self->lists =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, frames_free);
  return self;
}

void
pxl_row_history_free (PxlRowHistory *self)
{
  g_hash_table_unref (self->lists);
  g_free (self);
}

GQueue *
pxl_row_history_get (
    PxlRowHistory *self, GstPixelListResult *result, guint namesakes)
{
  g_autofree gchar *key =
      g_strdup_printf ("%u %s", namesakes, pxl_unwrap (result)->source);
  GQueue *frames = g_hash_table_lookup (self->lists, key);

  if (!frames) {
    frames = g_queue_new ();
    g_hash_table_insert (self->lists, g_steal_pointer (&key), frames);
  }
  return frames;
}

void
pxl_row_history_add (
    GQueue *frames, GstPixelListResult *result, const PxlCommonColumns *columns)
{
  const PxlEarlySightings *early = &pxl_unwrap (result)->early;
  const PxlCommonColumns *latest = g_queue_peek_tail (frames);

  /* An element such as videorate may repeat a frame. */
  if (!latest || latest->frame != early->frame) {
    PxlCommonColumns *copy = g_memdup2 (columns, sizeof *columns);

    copy->frame = early->frame;
    if (columns->start) {
      copy->start = g_string_new (columns->start->str);
      copy->times = g_string_new (columns->times->str);
    }
    g_queue_push_tail (frames, copy);
  }
  while (frames->head &&
      early->frame - ((PxlCommonColumns *) frames->head->data)->frame >=
          early->n_open_frames)
    columns_free (g_queue_pop_head (frames));
}

#include "summaries.h"

#include <gst/pixellist/result-private.h>
#include <math.h>
#include <stdlib.h>

#include "cells.h"

typedef struct
{
  guint64 frame, time;
  gdouble x, y;
  guint32 age;
} Sighting;

typedef struct
{
  guint32 id;
  guint64 n_sightings;
  Sighting first, last;
  gdouble path_length;
} Summary;

typedef struct
{
  const GQueue *key;
  gchar *source;
  /* By rising id, as the tracks are. */
  GArray *summaries;
  /* The tracker's number for the last frame, if there was one. */
  gboolean has_frame;
  guint32 frame;
} List;

struct PxlSummaries
{
  GPtrArray *lists;
};

static void
list_free (gpointer data)
{
  List *list = data;

  g_free (list->source);
  g_array_unref (list->summaries);
  g_free (list);
}

PxlSummaries *
pxl_summaries_new (void)
{
  PxlSummaries *self = g_new (PxlSummaries, 1);

  self->lists = g_ptr_array_new_with_free_func (list_free);
  return self;
}

void
pxl_summaries_free (PxlSummaries *self)
{
  g_ptr_array_unref (self->lists);
  g_free (self);
}

static List *
find_or_add_list (PxlSummaries *self, const GQueue *key, const gchar *source)
{
  List list = { .key = key };

  for (guint i = 0; i < self->lists->len; i++)
    if (((List *) self->lists->pdata[i])->key == key)
      return self->lists->pdata[i];
  list.source = g_strdup (source);
  list.summaries = g_array_new (FALSE, FALSE, sizeof (Summary));
  g_ptr_array_add (self->lists, g_memdup2 (&list, sizeof list));
  return self->lists->pdata[self->lists->len - 1];
}

static void
write_row (PxlTextStream *stream, const List *list, const Summary *summary)
{
  const Sighting *first = &summary->first, *last = &summary->last;
  const gdouble reals[] = { first->x, first->y, last->x, last->y,
    summary->path_length };
  const guint64 counts[] = { summary->id, first->frame, last->frame,
    first->time, last->time, summary->n_sightings };
  GString *text;

  /* A track whose sightings were all dropped on the way here has no row. */
  if (summary->n_sightings == 0 || !pxl_text_stream_claim (stream, 1))
    return;
  text = stream->text;
  pxl_append_csv_string (text, list->source);
  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
    pxl_append_optional (text, ",", counts[i], "");
  for (gsize i = 0; i < G_N_ELEMENTS (reals); i++)
    pxl_append_real (g_string_append_c (text, ','), reals[i]);
  g_string_append_c (text, ',');
  if (last->age > first->age)
    pxl_append_real (text, summary->path_length / (last->age - first->age));
  g_string_append_c (text, '\n');
}

static void
add_sighting (
    Summary *summary, const PxlTrack *track, guint64 frame, guint64 time)
{
  Sighting sighting = { frame, time, track->x, track->y, track->age };

  if (summary->n_sightings++ == 0)
    summary->first = sighting;
  else
    summary->path_length +=
        hypot (track->x - summary->last.x, track->y - summary->last.y);
  summary->last = sighting;
}

/* Leaves the list with one summary for each track of @result. */
static void
follow_tracks (List *list, PxlTextStream *stream, const PxlResult *result)
{
  g_autoptr (GArray) old = list->summaries;
  const Summary *summaries = (const Summary *) (gpointer) old->data;
  guint next = 0;

  list->summaries =
      g_array_sized_new (FALSE, FALSE, sizeof (Summary), result->n_tracks);
  for (guint i = 0; i < result->n_tracks; i++) {
    Summary summary = { .id = result->tracks[i].id };

    while (next < old->len && summaries[next].id < summary.id)
      write_row (stream, list, &summaries[next++]);
    if (next < old->len && summaries[next].id == summary.id)
      summary = summaries[next++];
    g_array_append_val (list->summaries, summary);
  }
  while (next < old->len)
    write_row (stream, list, &summaries[next++]);
}

static int
by_id (const void *id, const void *summary)
{
  guint32 a = *(const guint32 *) id, b = ((const Summary *) summary)->id;

  return (a > b) - (a < b);
}

/* The sightings and the @frames both rise by frame. */
static void
add_early_sightings (List *list, const PxlResult *result, const GQueue *frames)
{
  const GList *item = frames->head;

  for (guint i = 0; list->summaries->len > 0 && i < result->early.n_sightings;
       i++) {
    const PxlSighting *sighting = &result->sightings[i];
    Summary *summary = bsearch (&sighting->track.id, list->summaries->data,
        list->summaries->len, sizeof (Summary), by_id);
    const PxlCommonColumns *frame = NULL;

    while (item && (gint32) ((frame = item->data)->frame - sighting->frame) < 0)
      item = item->next;
    if (summary && frame && frame->frame == sighting->frame)
      add_sighting (summary, &sighting->track, frame->index, frame->time);
  }
}

void
pxl_summaries_add (PxlSummaries *self, PxlTextStream *stream,
    const PxlRecord *record, GQueue *earlier_frames)
{
  const PxlResult *result = pxl_unwrap (record->result);
  List *list = find_or_add_list (self, earlier_frames, result->source);

  /* An element such as videorate may repeat a frame. */
  if (!(result->flags & PXL_RESULT_HAS_TRACKS) ||
      (list->has_frame && list->frame == result->early.frame))
    return;
  list->has_frame = TRUE;
  list->frame = result->early.frame;
  follow_tracks (list, stream, result);
  add_early_sightings (list, result, earlier_frames);
  pxl_row_history_add (earlier_frames, record->result,
      &(PxlCommonColumns){
          .index = record->frame, .time = record->times.stream_time });
  for (guint i = 0; i < result->n_tracks; i++)
    if (result->tracks[i].missed == 0)
      add_sighting (&g_array_index (list->summaries, Summary, i),
          &result->tracks[i], record->frame, record->times.stream_time);
}

void
pxl_summaries_finish (PxlSummaries *self, PxlTextStream *stream)
{
  for (guint i = 0; i < self->lists->len; i++)
    follow_tracks (
        self->lists->pdata[i], stream, &(PxlResult){ .n_tracks = 0 });
  g_ptr_array_set_size (self->lists, 0);
}

#include "track-session.h"

#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/log.h"
#include "core/scratch.h"
#include "cpu/parallel.h"
#include "detect.h"

/* Fewer blobs than this are linked sooner than they are shared out. */
#define LEAST_BLOBS_FOR_TEAM 1000
/* Each further member costs each step as long as so many blobs do. The best size
 * is then the square root of the blobs over this. */
#define BLOBS_THAT_A_MEMBER_COSTS 75
#define BLOCK_BLOBS 512

/* The measurements of one frame's blobs. */
typedef struct
{
  guint32 frame;
  PxlMeasurement of_blobs[];
} Measured;

/* The tracks of one source's lists. */
typedef struct
{
  gchar *source;
  guint width, height;
  PxlLinker *linker;
  /* Those of its last frame. */
  PxlLinkSettings settings;
  /* The Measured of the frames that early sightings may yet come from, oldest
   * first. */
  GQueue measured;
  gboolean is_in_frame;
} List;

struct PxlTrackSession
{
  gpointer listener;
  guint32 *last_id;
  PxlTrackEventFunc on_event;
  GPtrArray *lists;
  GArray *events;
  guint32 n_frames;
  PxlReporter *reporter;
  gboolean has_warned;
  /* While this is set there are no events, and advice goes there. */
  gchar **quiet_advice;

  /* NULL until a frame has had enough blobs for one. */
  PxlTeam *team;
  guint team_size;

  /* For each blob of the present list. */
  PXL_SCRATCH_OF (PxlCentre) spots;
  PXL_SCRATCH_OF (guint32) ids;
};

static void
list_free (gpointer data)
{
  List *list = data;

  pxl_linker_free (list->linker);
  g_queue_clear_full (&list->measured, g_free);
  g_free (list->source);
  g_free (list);
}

PxlTrackSession *
pxl_track_session_new (guint32 *last_id, PxlReporter *reporter,
    PxlTrackEventFunc on_event, gpointer listener)
{
  PxlTrackSession *self = g_new (PxlTrackSession, 1);

  *self = (PxlTrackSession){ listener, last_id, on_event,
    g_ptr_array_new_with_free_func (list_free),
    g_array_new (FALSE, FALSE, sizeof (PxlTrackEvent)),
    .reporter = pxl_reporter_ref (reporter) };
  return self;
}

void
pxl_track_session_free (PxlTrackSession *self)
{
  g_ptr_array_unref (self->lists);
  g_array_unref (self->events);
  pxl_reporter_unref (self->reporter);
  g_clear_pointer (&self->team, pxl_team_free);
  pxl_scratch_clear (&self->spots);
  pxl_scratch_clear (&self->ids);
  g_free (self);
}

static void
report_events (PxlTrackSession *self, const List *list)
{
  for (guint i = 0;
       self->on_event && !self->quiet_advice && i < self->events->len; i++)
    self->on_event (self->listener, list->source,
        &g_array_index (self->events, PxlTrackEvent, i));
  g_array_set_size (self->events, 0);
}

/* Elements in different bins may have one name. Their order tells them
 * apart. */
static List *
find_or_add_list (PxlTrackSession *self, const gchar *source)
{
  List *list;

  for (guint i = 0; i < self->lists->len; i++) {
    list = self->lists->pdata[i];
    if (!list->is_in_frame && g_str_equal (list->source, source))
      return list;
  }
  PXL_LOG ("tracking the blobs of %s", source);
  list = g_new0 (List, 1);
  list->source = g_strdup (source);
  list->linker = pxl_linker_new (self->last_id, self->events);
  g_ptr_array_add (self->lists, list);
  return list;
}

/* NULL if the caller works alone. */
static PxlTeam *
get_team (PxlTrackSession *self, const PxlResult *with_blobs)
{
  guint n_blobs = with_blobs->blobs.stored;
  guint most = pxl_parallel_team_size (with_blobs->n_threads);
  guint size =
      MIN ((guint) sqrt ((gdouble) n_blobs / BLOBS_THAT_A_MEMBER_COSTS), most);

  if (size < 2 || n_blobs < LEAST_BLOBS_FOR_TEAM)
    return NULL;
  if (size > self->team_size || most < self->team_size) {
    g_clear_pointer (&self->team, pxl_team_free);
    self->team = pxl_team_new (self->team_size = size);
  }
  return self->team;
}

/* @to gets all but the blobs themselves, for which it gets room. */
static gboolean
prepare_copy (const PxlBlobListing *from, PxlBlobListing *to)
{
  PxlBlob *blobs = g_try_new (PxlBlob, from->stored);

  if (from->stored > 0 && !blobs)
    return FALSE;
  *to = *from;
  to->data = blobs;
  if (from->measurements)
    to->measurements =
        g_memdup2 (from->measurements, from->stored * sizeof (PxlMeasurement));
  return TRUE;
}

static gboolean
store_tracks (
    PxlResult *result, const PxlLinker *linker, PxlTeam *team, guint32 frame)
{
  guint n = pxl_linker_count_tracks (linker), n_early;
  const PxlSighting *early = pxl_linker_get_early_sightings (linker, &n_early);
  g_autofree PxlTrack *tracks = g_try_new (PxlTrack, n);
  g_autofree PxlSighting *sightings = g_try_new (PxlSighting, n_early);

  if ((n > 0 && !tracks) || (n_early > 0 && !sightings))
    return FALSE;
  if (n_early > 0)
    memcpy (sightings, early, n_early * sizeof *early);
  pxl_linker_copy_tracks (linker, team, tracks);
  g_free (result->tracks);
  g_free (result->sightings);
  result->tracks = g_steal_pointer (&tracks);
  result->n_tracks = n;
  result->sightings = g_steal_pointer (&sightings);
  result->early = (PxlEarlySightings){ n_early, frame,
    pxl_linker_count_open_frames (linker) };
  return TRUE;
}

/* The sightings rise by frame too. One from before the measuring began has
 * none. */
static void
find_early_measurements (const List *list, PxlResult *result)
{
  guint n = result->flags & PXL_RESULT_HAS_MEASUREMENTS
      ? result->early.n_sightings
      : 0;
  const GList *item = list->measured.head;

  g_free (result->early_measurements);
  result->early_measurements = g_new (PxlMeasurement, n);
  for (guint i = 0; i < n; i++) {
    PxlSighting *sighting = &result->sightings[i];

    while (item &&
        (gint32) (((const Measured *) item->data)->frame - sighting->frame) < 0)
      item = item->next;
    result->early_measurements[i] =
        item && ((const Measured *) item->data)->frame == sighting->frame
        ? ((const Measured *) item->data)->of_blobs[sighting->track.blob]
        : PXL_NO_MEASUREMENT;
  }
}

static void
keep_measurements (List *list, const PxlResult *result)
{
  gsize bytes = result->blobs.stored * sizeof (PxlMeasurement);

  if (result->blobs.measurements) {
    Measured *measured = g_malloc (sizeof *measured + bytes);

    measured->frame = result->early.frame;
    memcpy (measured->of_blobs, result->blobs.measurements, bytes);
    g_queue_push_tail (&list->measured, measured);
  }
  while (list->measured.head &&
      result->early.frame - ((Measured *) list->measured.head->data)->frame >=
          result->early.n_open_frames)
    g_free (g_queue_pop_head (&list->measured));
}

static gboolean
fail_for_memory (guint n_blobs, GError **error)
{
  return PXL_FAIL (error, PXL_ERROR_MEMORY,
      "Out of memory for a result with %u blobs and their tracks. Lower "
      "max-blobs.",
      n_blobs);
}

/* A frame's blobs, and where they go with their ids. That may be the same
 * place. */
typedef struct
{
  const PxlTrackSession *session;
  const PxlBlob *from;
  PxlBlob *to;
  guint n;
  PxlTeam *team;
  /* As in PxlLinkFrame. */
  PxlSpotGrid *grid;
} Blobs;

static void
find_centres (gpointer data, guint first, guint end)
{
  const PxlBlob *blobs = ((const Blobs *) data)->from;
  PxlCentre *spots = ((const Blobs *) data)->session->spots.at;

  for (guint i = first; i < end; i++)
    spots[i] = pxl_centre_of_blob (blobs, i);
}

static void
label_blobs (gpointer data, guint first, guint end)
{
  const Blobs *blobs = data;

  if (blobs->to != blobs->from)
    memcpy (blobs->to + first, blobs->from + first,
        (end - first) * sizeof *blobs->to);
  for (guint i = first; i < end; i++)
    blobs->to[i].track = blobs->session->ids.at[i];
}

static gboolean
link_blobs (PxlTrackSession *self, List *list, Blobs blobs, PxlFrameStep step,
    guint64 time, GError **error)
{
  guint n = blobs.n;
  PxlLinkFrame frame = { step, time, self->n_frames,
    blobs.grid ? blobs.grid->spots
               : PXL_RESERVE (&self->spots.scratch, PxlCentre, n),
    n, blobs.from, PXL_RESERVE (&self->ids.scratch, guint32, n), 2,
    (gfloat) list->width * (gfloat) list->height, list->width, list->height,
    blobs.team, blobs.grid };
  gchar *advice;

  if (!frame.spots || !frame.ids)
    return fail_for_memory (n, error);
  if (!blobs.grid)
    pxl_team_share (blobs.team, find_centres, &blobs, n, BLOCK_BLOBS);
  if (!pxl_linker_link (list->linker, &list->settings, &frame, error))
    return FALSE;
  pxl_team_share (blobs.team, label_blobs, &blobs, n, BLOCK_BLOBS);
  if (self->has_warned)
    return TRUE;
  advice = pxl_linker_make_advice (list->linker);
  if (self->quiet_advice)
    self->has_warned = (*self->quiet_advice = advice) != NULL;
  else
    pxl_reporter_advise (
        self->reporter, PXL_WARNING_TRACKS, advice, &self->has_warned);
  return TRUE;
}

/* @result gets the blobs of @with_blobs, unless it is that. */
static const PxlLinker *
add_tracks (PxlTrackSession *self, const PxlResult *with_blobs,
    PxlSpotGrid *grid, PxlResult *result, const PxlLinkSettings *settings,
    PxlFrameStep step, guint64 time, GError **error)
{
  List *list = find_or_add_list (self, result->source);
  PxlTeam *team = get_team (self, with_blobs);
  guint n = with_blobs->blobs.stored;
  gboolean ok;

  list->is_in_frame = TRUE;
  if (list->width != result->width || list->height != result->height)
    pxl_linker_end_tracks (list->linker);
  list->width = result->width;
  list->height = result->height;
  list->settings = *settings;
  ok = (result == with_blobs ||
           prepare_copy (&with_blobs->blobs, &result->blobs) ||
           fail_for_memory (n, error)) &&
      link_blobs (self, list,
          (Blobs){
              self, with_blobs->blobs.data, result->blobs.data, n, team, grid },
          step, time, error) &&
      (store_tracks (result, list->linker, team, self->n_frames) ||
          fail_for_memory (n, error));
  if (ok) {
    find_early_measurements (list, result);
    keep_measurements (list, result);
  }
  report_events (self, list);
  return ok ? list->linker : NULL;
}

/* Results are immutable to their readers. One that only the caller holds has no
 * readers yet, which is usual on the CPU and saves copying its blobs. */
const PxlLinker *
pxl_track_session_link (PxlTrackSession *self, PxlResult **result,
    const PxlOptions *options, PxlFrameStep step, guint64 time, GError **error)
{
  PxlResult *with_blobs = *result;
  PxlLinkSettings settings = pxl_choose_link_settings (options, with_blobs);
  g_autoptr (PxlResult) own = NULL;
  const PxlLinker *linker;

  if (!pxl_result_wait_for (with_blobs, PXL_NEED_BLOBS, error))
    return NULL;
  own = pxl_result_is_shared (with_blobs)
      ? pxl_result_new_for_blobs (with_blobs)
      : pxl_result_ref (with_blobs);
  /* They say whether the early sightings have measurements. */
  own->flags = with_blobs->flags;
  if (!(linker = add_tracks (
            self, with_blobs, NULL, own, &settings, step, time, error)))
    return NULL;
  own->flags |= PXL_RESULT_HAS_TRACKS;
  *result = g_steal_pointer (&own);
  pxl_result_unref (with_blobs);
  return linker;
}

gboolean
pxl_track_session_link_quietly (PxlTrackSession *self,
    const PxlResult *with_blobs, PxlSpotGrid *grid, PxlResult *result,
    const PxlLinkSettings *settings, PxlFrameStep step, guint64 time,
    gchar **advice, GError **error)
{
  gboolean ok;

  self->quiet_advice = advice;
  ok = add_tracks (
           self, with_blobs, grid, result, settings, step, time, error) &&
      pxl_track_session_end_frame (self, step, error);
  self->quiet_advice = NULL;
  return ok;
}

gboolean
pxl_track_session_end_frame (
    PxlTrackSession *self, PxlFrameStep step, GError **error)
{
  gboolean ok = TRUE;

  for (guint i = self->lists->len; i-- > 0;) {
    List *list = self->lists->pdata[i];

    if (list->is_in_frame) {
      list->is_in_frame = FALSE;
      continue;
    }
    ok = ok &&
        link_blobs (
            self, list, (Blobs){ .session = self }, step, PXL_NO_TIME, error);
    report_events (self, list);
    if (pxl_linker_is_empty (list->linker))
      g_ptr_array_remove_index (self->lists, i);
  }
  self->n_frames++;
  return ok;
}

void
pxl_track_session_end_tracks (PxlTrackSession *self)
{
  for (guint i = 0; i < self->lists->len; i++) {
    List *list = self->lists->pdata[i];

    pxl_linker_end_tracks (list->linker);
    report_events (self, list);
  }
  g_ptr_array_set_size (self->lists, 0);
}

PxlLearnt
pxl_track_session_get_learnt (const PxlTrackSession *self)
{
  return self && self->lists->len > 0
      ? pxl_linker_get_learnt (((const List *) self->lists->pdata[0])->linker)
      : PXL_NOTHING_LEARNT;
}

#include "trails.h"

typedef struct
{
  gchar *source;
  /* PxlTrails by rising id. */
  GArray *trails;
} List;

struct PxlTrails
{
  /* The Lists of the last frame that this one has not had yet, and the
   * others. */
  GPtrArray *waiting, *extended;
};

static void
trail_clear (gpointer trail)
{
  g_clear_pointer (&((PxlTrail *) trail)->points, g_array_unref);
}

static void
list_free (gpointer data)
{
  List *list = data;

  g_array_unref (list->trails);
  g_free (list->source);
  g_free (list);
}

PxlTrails *
pxl_trails_new (void)
{
  PxlTrails *self = g_new (PxlTrails, 1);

  self->waiting = g_ptr_array_new_with_free_func (list_free);
  self->extended = g_ptr_array_new_with_free_func (list_free);
  return self;
}

void
pxl_trails_free (PxlTrails *self)
{
  g_ptr_array_unref (self->waiting);
  g_ptr_array_unref (self->extended);
  g_free (self);
}

void
pxl_trails_forget (PxlTrails *self)
{
  g_ptr_array_set_size (self->waiting, 0);
  g_ptr_array_set_size (self->extended, 0);
}

/* Tracks and trails both come by rising id, so *@next only moves forwards. */
static GArray *
take_points (const List *old, guint *next, guint32 id)
{
  for (; old && *next < old->trails->len; ++*next) {
    PxlTrail *trail = &g_array_index (old->trails, PxlTrail, *next);

    if (trail->id == id)
      return g_steal_pointer (&trail->points);
    if (trail->id > id)
      break;
  }
  return g_array_new (FALSE, FALSE, sizeof (PxlTrailPoint));
}

static gboolean
has_source (gconstpointer list, gconstpointer source)
{
  return g_str_equal (((const List *) list)->source, source);
}

const GArray *
pxl_trails_extend (PxlTrails *self, GstPixelListResult *result, guint length)
{
  guint n, place, next = 0;
  const GstPixelListTrack *tracks =
      gst_pixel_list_result_get_tracks (result, &n);
  List *list = g_new (List, 1), *old = NULL;

  list->source = g_strdup (gst_pixel_list_result_get_source (result));
  list->trails = g_array_new (FALSE, FALSE, sizeof (PxlTrail));
  g_array_set_clear_func (list->trails, trail_clear);
  g_ptr_array_add (self->extended, list);
  if (g_ptr_array_find_with_equal_func (
          self->waiting, list->source, has_source, &place))
    old = g_ptr_array_steal_index (self->waiting, place);

  for (guint i = 0; i < MIN (n, PXL_MAX_TRAILS); i++) {
    PxlTrail trail = { tracks[i].id, take_points (old, &next, tracks[i].id) };
    PxlTrailPoint point = { (gfloat) tracks[i].x, (gfloat) tracks[i].y };

    if (tracks[i].missed == 0)
      g_array_append_val (trail.points, point);
    if (trail.points->len > length)
      g_array_remove_range (trail.points, 0, trail.points->len - length);
    g_array_append_val (list->trails, trail);
  }
  g_clear_pointer (&old, list_free);
  return list->trails;
}

void
pxl_trails_end_frame (PxlTrails *self)
{
  GPtrArray *empty = self->waiting;

  g_ptr_array_set_size (empty, 0);
  self->waiting = self->extended;
  self->extended = empty;
}

#include "ledger.h"

#include <gst/pixellist/result-private.h>

#include "report.h"

/* More than a queue element holds by default. */
#define MAX_UNSETTLED 256

G_STATIC_ASSERT (sizeof (PxlPoint) == sizeof (GstPixelListPoint));
G_STATIC_ASSERT ((gint) PXL_LIST_OUTSIDE == PXL_COMPARE_OUTSIDE);

struct PxlLedger
{
  GWeakRef element;
  gchar *backend, *device;

  /* Taken after an entry's lock, or with trylock on that. */
  GMutex lock;
  GQueue unsettled;
  guint64 frames, overflowed_frames;
  guint largest_total;
  const gchar *path;
  gboolean failed;
};

/* The list behind a result. */
typedef struct
{
  PxlLedger *ledger;
  gboolean count_only;

  GMutex lock;
  PxlJob *job;
  gboolean counted, complete;
  PxlListing listing;
  GError *error;
} Entry;

PxlLedger *
pxl_ledger_new (GstElement *element, const PxlSelector *selector)
{
  PxlLedger *self = g_atomic_rc_box_new0 (PxlLedger);

  g_weak_ref_init (&self->element, element);
  g_mutex_init (&self->lock);
  self->backend = g_strdup (selector ? selector->backend->name : "none");
  self->device = g_strdup (selector ? selector->device_name : "none");
  self->path = "none";
  return self;
}

PxlLedger *
pxl_ledger_ref (PxlLedger *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_ledger (gpointer data)
{
  PxlLedger *self = data;

  g_weak_ref_clear (&self->element);
  g_mutex_clear (&self->lock);
  g_free (self->backend);
  g_free (self->device);
}

void
pxl_ledger_unref (PxlLedger *self)
{
  g_atomic_rc_box_release_full (self, clear_ledger);
}

/* Returns whether this is the first overflow. */
static gboolean
count (Entry *entry, const PxlHeader *header)
{
  PxlLedger *self = entry->ledger;
  gboolean first;

  entry->counted = TRUE;
  entry->listing.total = header->total;
  entry->listing.stored = header->stored;
  entry->listing.threshold = header->threshold;
  g_mutex_lock (&self->lock);
  self->largest_total = MAX (self->largest_total, header->total);
  first = !entry->count_only && header->total > header->stored &&
      self->overflowed_frames++ == 0;
  g_mutex_unlock (&self->lock);
  return first;
}

/* Returns whether this is the first failure. */
static gboolean
fail (Entry *entry, const GError *error)
{
  PxlLedger *self = entry->ledger;
  gboolean first;

  entry->error = pxl_report_convert (error);
  g_mutex_lock (&self->lock);
  first = !self->failed;
  self->failed = TRUE;
  g_mutex_unlock (&self->lock);
  return first;
}

static const PxlListing *
read_entry (Entry *entry, gboolean with_points, GError **error)
{
  gboolean first_overflow = FALSE, first_failure = FALSE, ok;
  g_autoptr (GstElement) element = NULL;

  g_mutex_lock (&entry->lock);
  if (!entry->error && !(with_points ? entry->complete : entry->counted)) {
    g_autoptr (GError) failure = NULL;
    const PxlPoint *points = NULL;
    PxlHeader header;

    if (entry->job->methods->read (
            entry->job, &header, with_points ? &points : NULL, &failure)) {
      first_overflow = !entry->counted && count (entry, &header);
      entry->listing.points = (const GstPixelListPoint *) points;
      entry->complete = with_points;
    } else {
      first_failure = fail (entry, failure);
    }
  }
  ok = !entry->error;
  g_mutex_unlock (&entry->lock);

  /* Without the lock: a bus handler may read this very result. */
  if (first_overflow || first_failure)
    element = g_weak_ref_get (&entry->ledger->element);
  if (element && first_failure)
    pxl_report_error (element, entry->error);
  else if (element)
    PXL_WARN (element,
        "Overflow: a frame has %u points, and max-points keeps %u. Raise "
        "max-points (-1 keeps all), or select fewer pixels. Later overflows "
        "are "
        "only flagged in their lists.",
        entry->listing.total, entry->listing.stored);
  if (!ok)
    g_propagate_error (error, g_error_copy (entry->error));
  return ok ? &entry->listing : NULL;
}

static const PxlListing *
read_all (gpointer entry, GError **error)
{
  return read_entry (entry, TRUE, error);
}

static void
get_opencl (gpointer list, GstPixelListOpenCL *opencl)
{
  Entry *entry = list;
  PxlHandles handles;

  entry->job->methods->get_handles (entry->job, &handles);
  *opencl = (GstPixelListOpenCL){ .context = handles.context,
    .device = handles.device,
    .points = handles.points,
    .header = handles.header,
    .ready = handles.ready };
}

static gboolean
add_reader (gpointer list, gpointer event, GError **error)
{
  Entry *entry = list;
  g_autoptr (GError) failure = NULL;

  g_mutex_lock (&entry->lock);
  entry->job->methods->add_reader (entry->job, event, &failure);
  g_mutex_unlock (&entry->lock);
  if (failure)
    g_propagate_error (error, pxl_report_convert (failure));
  return !failure;
}

static void
free_entry (gpointer list)
{
  Entry *entry = list;

  pxl_job_free (entry->job);
  g_clear_error (&entry->error);
  g_mutex_clear (&entry->lock);
  pxl_ledger_unref (entry->ledger);
  g_free (entry);
}

GstPixelListResult *
pxl_ledger_add (PxlLedger *self, PxlJob *job, gchar *source,
    const PxlShape *shape, gboolean count_only, const gchar *path)
{
  static const PxlListMethods on_device = { read_all, get_opencl, add_reader,
    free_entry };
  static const PxlListMethods on_host = { .read = read_all,
    .free = free_entry };
  gboolean is_on_device = job->methods->get_handles != NULL;
  Entry *entry = g_new0 (Entry, 1);
  GstPixelListResult *result =
      pxl_result_new (source, shape->width, shape->height,
          (count_only ? GST_PIXEL_LIST_FLAG_COUNT_ONLY : 0) |
              (job->no_reference ? GST_PIXEL_LIST_FLAG_NO_REFERENCE : 0),
          is_on_device ? &on_device : &on_host, entry);

  result->compare = (PxlListCompare) job->compare;
  result->threshold_high = job->threshold_high;
  entry->ledger = pxl_ledger_ref (self);
  entry->count_only = count_only;
  entry->job = job;
  g_mutex_init (&entry->lock);

  g_mutex_lock (&self->lock);
  self->frames++;
  if (path)
    self->path = path;
  if (is_on_device)
    g_queue_push_tail (&self->unsettled, gst_pixel_list_result_ref (result));
  g_mutex_unlock (&self->lock);
  if (!is_on_device)
    read_all (entry, NULL);
  return result;
}

/* While others hold a result, a following kernel may yet be queued on it, and
 * nothing is to be read back before that. */
static gboolean
is_ready (GstPixelListResult *result, gboolean overdue)
{
  Entry *entry = result->list;
  gboolean ready;

  if (!g_mutex_trylock (&entry->lock))
    return FALSE;
  ready = entry->counted || entry->error ||
      entry->job->methods->poll (
          entry->job, overdue || GST_MINI_OBJECT_REFCOUNT_VALUE (result) == 1);
  g_mutex_unlock (&entry->lock);
  return ready;
}

gboolean
pxl_ledger_settle (PxlLedger *self, gboolean wait)
{
  g_autoptr (GPtrArray) ready = g_ptr_array_new_with_free_func (
      (GDestroyNotify) gst_pixel_list_result_unref);
  guint position;
  gboolean ok;

  /* They leave the queue only once counted, so that a second caller waits too.
   */
  g_mutex_lock (&self->lock);
  position = self->unsettled.length;
  for (GList *item = self->unsettled.head; item; item = item->next)
    if (wait || is_ready (item->data, position-- > MAX_UNSETTLED))
      g_ptr_array_add (ready, gst_pixel_list_result_ref (item->data));
  g_mutex_unlock (&self->lock);

  for (guint i = 0; i < ready->len; i++)
    read_entry (((GstPixelListResult *) ready->pdata[i])->list, FALSE, NULL);

  g_mutex_lock (&self->lock);
  for (guint i = 0; i < ready->len; i++)
    if (g_queue_remove (&self->unsettled, ready->pdata[i]))
      gst_pixel_list_result_unref (ready->pdata[i]);
  ok = !self->failed;
  g_mutex_unlock (&self->lock);
  return ok;
}

gboolean
pxl_ledger_read_header (GstPixelListResult *result, PxlHeader *header)
{
  const PxlListing *listing = read_entry (result->list, FALSE, NULL);

  if (listing)
    *header =
        (PxlHeader){ listing->total, listing->stored, listing->threshold };
  return listing != NULL;
}

GstStructure *
pxl_ledger_get_stats (PxlLedger *self)
{
  GstStructure *stats;

  pxl_ledger_settle (self, TRUE);
  g_mutex_lock (&self->lock);
  stats = gst_structure_new ("pixellist-stats", "frames", G_TYPE_UINT64,
      self->frames, "overflowed-frames", G_TYPE_UINT64, self->overflowed_frames,
      "largest-total", G_TYPE_UINT, self->largest_total, "backend",
      G_TYPE_STRING, self->backend, "device", G_TYPE_STRING, self->device,
      "input-path", G_TYPE_STRING, self->path, NULL);
  g_mutex_unlock (&self->lock);
  return stats;
}

/* One frame's list, with its blobs and tracks. It is reference-counted, does not
 * change once it has a reader, and may be read from any thread. */
#pragma once

#include "background.h"
#include "criterion.h"
#include "held-frame.h"
#include "tracks/track.h"

typedef struct PxlResult PxlResult;

/* Users see these values, and some are serialised, so they never change. */
typedef enum
{
  PXL_RESULT_OVERFLOW = 1 << 0,
  PXL_RESULT_COUNT_ONLY = 1 << 1,
  PXL_RESULT_NO_REFERENCE = 1 << 2,
  PXL_RESULT_HAS_BLOBS = 1 << 3,
  PXL_RESULT_BLOBS_OVERFLOW = 1 << 4,
  PXL_RESULT_FAILED = 1 << 5,
  PXL_RESULT_HAS_NOISE = 1 << 6,
  PXL_RESULT_HAS_TRACKS = 1 << 7,
  PXL_RESULT_OF_SPOTS = 1 << 8,
  PXL_RESULT_HAS_MEASUREMENTS = 1 << 9,
  PXL_RESULT_HAS_FIT = 1 << 10,
  PXL_RESULT_HAS_APERTURE = 1 << 11,
  PXL_RESULT_OF_OBJECTS = 1 << 12,
} PxlResultFlags;

#define PXL_FLAGS_OF_MEASURING \
  (PXL_RESULT_HAS_MEASUREMENTS | PXL_RESULT_HAS_FIT | PXL_RESULT_HAS_APERTURE)
#define PXL_FLAGS_THAT_ADD_COLUMNS \
  (PXL_RESULT_OF_SPOTS | PXL_FLAGS_OF_MEASURING)

/* OpenCL objects for a user's kernel, borrowed from their list. */
typedef struct
{
  gpointer context, device, points, header, ready;
} PxlHandles;

/* @points and @noise are each set only once they have been asked for. */
typedef struct
{
  guint total, stored;
  gint threshold;
  const PxlPoint *points;
  const guint32 *noise;
} PxlListing;

/* What a reader needs on the host, besides all the counts. */
typedef enum
{
  PXL_NEED_COUNTS = 0,
  PXL_NEED_POINTS = 1 << 0,
  PXL_NEED_BLOBS = 1 << 1,
  /* Each point's noise, if the list has any. */
  PXL_NEED_NOISE = 1 << 2,
  PXL_NEED_ALL = PXL_NEED_POINTS | PXL_NEED_BLOBS | PXL_NEED_NOISE,
} PxlNeeds;

/* Where a result's points come from. Any thread. */
typedef struct
{
  /* Waits until the counts are on the host, and the points and the noise if
   * they are @needed. What has been read does not change afterwards. */
  const PxlListing *(*read) (gpointer list, PxlNeeds needed, GError **error);
  /* Both NULL for a list that is not on a device. */
  PxlHandles (*get_opencl) (gpointer list);
  gboolean (*add_reader) (gpointer list, gpointer event, GError **error);
  GDestroyNotify free;
} PxlListMethods;

/* What is measured of a blob on the frame's own pixels, in the image's own
 * units. NaN is none. It is serialised as it lies in memory. */
typedef struct
{
  gdouble flux, flux_error, x_error, y_error, fwhm, background, chi2;
  gdouble aperture_flux, aperture_flux_error;
} PxlMeasurement;

#define PXL_NO_MEASUREMENT \
  ((PxlMeasurement){ NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN })

/* What detect=spots knows of a frame's spots. */
typedef struct
{
  /* In pixels, to a hundredth; 0 if none has been seen yet. */
  gdouble size;
  /* They are about round and of one width, as points of light are. */
  gboolean are_alike;
  /* Most do not overlap. */
  gboolean are_apart;
} PxlSpotShape;

/* @data is set only once the blobs have been asked for. */
typedef struct
{
  guint total, stored;
  gboolean overflow;
  PxlBlob *data;
  /* One for each of those, with PXL_RESULT_HAS_MEASUREMENTS. */
  PxlMeasurement *measurements;
} PxlBlobListing;

/* Where blobs and tracks come from that may not be worked out yet. Any
 * thread. */
typedef struct
{
  /* Comes before the list is read, since its counts may
   * arrive with theirs. It reports nothing: a failure of the list comes
   * first. */
  void (*prepare) (PxlResult *result);

  /* Waits until @result's blob listing has its counts, and with @with_data its
   * blobs too. @points is what reading the result's list gave. */
  gboolean (*read) (PxlResult *result, const PxlListing *points,
      gboolean with_data, GError **error);
  /* Whether all of that is done. It never blocks. NULL stands for no. */
  gboolean (*is_finished) (PxlResult *result);
  GDestroyNotify free;
} PxlBlobMethods;

/* How a result with tracks refers back to earlier frames. It is serialised as it
 * lies in memory. */
typedef struct
{
  guint32 n_sightings;
  /* The tracker's number for this frame. */
  guint32 frame;
  /* Later results may still bring sightings from this many frames, which end
   * with this one. */
  guint32 n_open_frames;
} PxlEarlySightings;

/* See real/frame.h. */
typedef struct PxlRealFrame PxlRealFrame;

/* What a list from an image of real numbers has besides its fixed-point values.
 * All of it is in the image's own units. */
typedef struct
{
  gdouble threshold;
  /* What 1 stands for in a point's noise. */
  gdouble unit;
  /* One for each stored point, and once there are blobs for each of those. */
  gdouble *values, *peaks;
  /* It is held until the blobs have been measured, and is NULL afterwards. */
  const PxlRealFrame *frame;
} PxlRealList;

struct PxlResult
{
  /* Atomic. */
  gint n_references;
  gchar *source;
  guint width, height;
  /* The flags apart from the two overflows and failure. */
  PxlResultFlags flags;
  PxlCriterion criterion;
  /* As in PxlBlobRules. Only a device needs to be told. */
  gboolean has_gaps;
  PxlSpotShape spots;
  /* With detect=objects, the side of the smallest one, to a hundredth. */
  gdouble object_size;
  /* The n-threads setting, which also holds for the steps after the points. */
  guint n_threads;
  /* What was looked at. The region is all zero, and the mask NULL, if that is
   * not known. */
  PxlRegion region;
  GBytes *mask;
  /* NULL unless the blobs are still to be measured. The owner never has it, so
   * that results which are kept do not keep frames. */
  PxlHeldFrame *held;

  const PxlListMethods *methods;
  gpointer list;
  /* Each is NULL unless the frame was real, or its background was to be held. */
  PxlRealList *real;
  PxlBackgroundMap *background;
  /* The result that owns those three and the mask, if that is not this one. */
  PxlResult *owner;

  /* Without methods, the listing is complete from the start. */
  const PxlBlobMethods *blob_methods;
  gpointer blob_source;
  PxlBlobListing blobs;

  /* By rising id. They are there once the counts have been read. */
  PxlTrack *tracks;
  guint n_tracks;
  /* Of the tracks that got their ids in this frame. */
  PxlSighting *sightings;
  /* One for each of those, with PXL_RESULT_HAS_MEASUREMENTS. */
  PxlMeasurement *early_measurements;
  PxlEarlySightings early;
};

/* Takes over @source and @list. */
PxlResult *pxl_result_new (gchar *source, guint width, guint height,
    PxlResultFlags flags, const PxlListMethods *methods, gpointer list);

/* The same for a complete list on the host, whose arrays it takes over. */
PxlResult *pxl_result_new_on_host (gchar *source, guint width, guint height,
    PxlResultFlags flags, const PxlListing *listing);

/* A result with the points of @base, which also holds their @frame. It takes
 * that over. */
PxlResult *pxl_result_new_holding (PxlResult *base, PxlHeldFrame *frame);

/* A result with the points of @base, whose blobs the caller fills in. It has
 * no tracks or measurements, since those of @base belong to other blobs. */
PxlResult *pxl_result_new_for_blobs (PxlResult *base);

PxlResult *pxl_result_ref (PxlResult *result);
void pxl_result_unref (PxlResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlResult, pxl_result_unref)

/* Whether anyone but the caller holds @result. */
gboolean pxl_result_is_shared (PxlResult *result);

/* TRUE only if all that @result has can be read with no wait and no work. */
gboolean pxl_result_is_finished (PxlResult *result);

/* Waits for the counts and for what else is @needed. NULL on failure. */
const PxlListing *pxl_result_wait_for (
    PxlResult *result, PxlNeeds needed, GError **error);

/* Waits for the counts. After a failure the only flag is PXL_RESULT_FAILED. */
PxlResultFlags pxl_result_get_flags (PxlResult *result);

/* Whether the source option picks @result. NULL picks every one. */
static inline gboolean
pxl_result_is_from (const PxlResult *result, const gchar *source)
{
  return !source || g_str_equal (source, result->source);
}

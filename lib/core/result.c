#include "result.h"

PxlResult *
pxl_result_new (gchar *source, guint width, guint height, PxlResultFlags flags,
    const PxlListMethods *methods, gpointer list)
{
  PxlResult *result = g_new (PxlResult, 1);

  *result = (PxlResult){ .n_references = 1,
    .source = source,
    .width = width,
    .height = height,
    .flags = flags,
    .methods = methods,
    .list = list };
  return result;
}

static const PxlListing *
read_listing (gpointer listing, PxlNeeds needed, GError **error)
{
  return listing;
}

static void
free_listing (gpointer listing)
{
  g_free ((gpointer) ((PxlListing *) listing)->points);
  g_free ((gpointer) ((PxlListing *) listing)->noise);
  g_free (listing);
}

PxlResult *
pxl_result_new_on_host (gchar *source, guint width, guint height,
    PxlResultFlags flags, const PxlListing *listing)
{
  static const PxlListMethods methods = { .read = read_listing,
    .free = free_listing };

  return pxl_result_new (source, width, height, flags, &methods,
      g_memdup2 (listing, sizeof *listing));
}

static PxlResult *
share_points (PxlResult *base, PxlResultFlags flags, PxlHeldFrame *held)
{
  PxlResult *result = pxl_result_new (g_strdup (base->source), base->width,
      base->height, flags, base->methods, base->list);

  result->owner = pxl_result_ref (base->owner ? base->owner : base);
  result->criterion = base->criterion;
  result->has_gaps = base->has_gaps;
  result->spots = base->spots;
  result->object_size = base->object_size;
  result->n_threads = base->n_threads;
  result->region = base->region;
  result->mask = base->mask;
  result->held = held;
  result->real = base->real;
  result->background = base->background;
  return result;
}

PxlResult *
pxl_result_new_holding (PxlResult *base, PxlHeldFrame *frame)
{
  return share_points (base, base->flags, frame);
}

PxlResult *
pxl_result_new_for_blobs (PxlResult *base)
{
  const PxlResultFlags of_other_blobs =
      PXL_RESULT_HAS_TRACKS | PXL_FLAGS_OF_MEASURING;

  return share_points (base,
      (base->flags & ~of_other_blobs) | PXL_RESULT_HAS_BLOBS,
      base->held ? pxl_held_frame_ref (base->held) : NULL);
}

PxlResult *
pxl_result_ref (PxlResult *result)
{
  g_atomic_int_inc (&result->n_references);
  return result;
}

static void
free_list (PxlResult *result)
{
  result->methods->free (result->list);
  if (result->real) {
    g_free (result->real->values);
    g_free (result->real->peaks);
  }
  g_free (result->real);
  g_free (result->background);
  g_clear_pointer (&result->mask, g_bytes_unref);
}

void
pxl_result_unref (PxlResult *result)
{
  if (!g_atomic_int_dec_and_test (&result->n_references))
    return;
  /* The blobs' kernels read the list, so they go first. */
  if (result->blob_methods)
    result->blob_methods->free (result->blob_source);
  if (result->owner)
    pxl_result_unref (result->owner);
  else
    free_list (result);
  g_clear_pointer (&result->held, pxl_held_frame_unref);
  g_free (result->blobs.data);
  g_free (result->blobs.measurements);
  g_free (result->early_measurements);
  g_free (result->tracks);
  g_free (result->sightings);
  g_free (result->source);
  g_free (result);
}

gboolean
pxl_result_is_shared (PxlResult *result)
{
  return g_atomic_int_get (&result->n_references) > 1;
}

gboolean
pxl_result_is_finished (PxlResult *result)
{
  const PxlBlobMethods *blobs = result->blob_methods;

  return !result->methods->get_opencl &&
      (!blobs || (blobs->is_finished && blobs->is_finished (result)));
}

const PxlListing *
pxl_result_wait_for (PxlResult *result, PxlNeeds needed, GError **error)
{
  const PxlListing *listing;

  if (result->blob_methods)
    result->blob_methods->prepare (result);
  listing = result->methods->read (result->list, needed, error);
  if (listing && result->blob_methods &&
      !result->blob_methods->read (
          result, listing, (needed & PXL_NEED_BLOBS) != 0, error))
    return NULL;
  return listing;
}

PxlResultFlags
pxl_result_get_flags (PxlResult *result)
{
  const PxlListing *listing =
      pxl_result_wait_for (result, PXL_NEED_COUNTS, NULL);
  PxlResultFlags flags = result->flags;

  if (!listing)
    return PXL_RESULT_FAILED;
  if (listing->total > listing->stored && !(flags & PXL_RESULT_COUNT_ONLY))
    flags |= PXL_RESULT_OVERFLOW;
  if (result->criterion.values == PXL_VALUES_WITH_NOISE)
    flags |= PXL_RESULT_HAS_NOISE;
  if (result->blobs.overflow)
    flags |= PXL_RESULT_BLOBS_OVERFLOW;
  return flags;
}

/* Memory from the pinned allocator, which the element offers upstream. */
#include "importer.h"
#include "pinned-allocator.h"
#include "report.h"
#include "upstream.h"

/* V4L2 drivers take user memory in whole pages. */
#define PAGE_ALIGNMENT 4095

/* A sink's own memory saves the sink a copy, so it is left in the query. It
 * gets pinned as recycled memory. */
static gboolean
downstream_has_memory (GstQuery *query)
{
  g_autoptr (GstAllocator) allocator = NULL;
  g_autoptr (GstBufferPool) pool = NULL;

  if (gst_query_get_n_allocation_params (query) > 0)
    gst_query_parse_nth_allocation_param (query, 0, &allocator, NULL);
  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  return allocator ||
      (pool && G_OBJECT_TYPE (pool) != GST_TYPE_VIDEO_BUFFER_POOL &&
          G_OBJECT_TYPE (pool) != GST_TYPE_BUFFER_POOL);
}

/* Producers replace a pool's allocator with the query's first one. */
static void
put_allocator_first (GstQuery *query, GstAllocator *allocator, gsize alignment,
    GstAllocationParams *params)
{
  gst_allocation_params_init (params);
  if (gst_query_get_n_allocation_params (query) > 0) {
    gst_query_parse_nth_allocation_param (query, 0, NULL, params);
    params->align |= alignment;
    gst_query_set_nth_allocation_param (query, 0, allocator, params);
  } else {
    params->align = alignment;
    gst_query_add_allocation_param (query, allocator, params);
  }
}

static GstBufferPool *
make_pool (GstCaps *caps, const PxlStream *stream, GstAllocator *allocator,
    const GstAllocationParams *params)
{
  GstBufferPool *pool =
      stream->is_raw ? gst_video_buffer_pool_new () : gst_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (
      config, caps, (guint) stream->info.size, 0, 0);
  gst_buffer_pool_config_set_allocator (config, allocator, params);
  if (!gst_buffer_pool_set_config (pool, config))
    gst_clear_object (&pool);
  return pool;
}

/* The io-mode of a V4L2 camera or decoder upstream, or NULL. */
static const gchar *
get_v4l2_mode (GstElement *element)
{
  const gchar *mode = pxl_upstream_get_choice (element, "capture-io-mode");

  return mode ? mode : pxl_upstream_get_choice (element, "io-mode");
}

/* In these modes a V4L2 element sends the driver's own buffers, and copies frames
 * when those run short. Any pool in the query switches that copying off, and a
 * queue that holds all of the driver's buffers then stalls the camera. */
static gboolean
is_harmed_by_a_pool (const gchar *v4l2_mode)
{
  return v4l2_mode &&
      g_strv_contains (
          (const gchar *const[]){ "auto", "mmap", "dmabuf", NULL }, v4l2_mode);
}

/* io-mode=userptr fails without a pool, so it gets one on the CPU too. */
static gboolean
pinned_propose (PxlImportContext *context, GstQuery *query)
{
  const gchar *v4l2_mode = get_v4l2_mode (context->element);
  gboolean imports_pages = g_strcmp0 (v4l2_mode, "userptr") == 0;
  g_autoptr (GstBufferPool) pool = NULL;
  GstAllocationParams params;
  gboolean need_pool;
  PxlStream stream;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (!(context->device || imports_pages) ||
      !pxl_stream_from_caps (&stream, caps, NULL))
    return FALSE;
  if (downstream_has_memory (query)) {
    GST_DEBUG_OBJECT (context->element,
        "not offering pinned memory, since downstream offers its own");
    return FALSE;
  }
  GST_DEBUG_OBJECT (context->element, "offering %s memory upstream",
      context->device ? "pinned" : "system");
  if (context->device && !context->state)
    context->state = pxl_pinned_allocator_new (context->device);
  put_allocator_first (
      query, context->state, imports_pages ? PAGE_ALIGNMENT : 0, &params);
  if (gst_query_get_n_allocation_pools (query) > 0 ||
      is_harmed_by_a_pool (v4l2_mode))
    return TRUE;

  if (need_pool)
    pool = make_pool (caps, &stream, context->state, &params);
  /* Two, so that upstream can write one frame while the other is uploaded. */
  gst_query_add_allocation_pool (query, pool, (guint) stream.info.size, 2, 0);
  return TRUE;
}

static gboolean
pinned_import (PxlImportContext *context, PxlInput *input, const gchar **path,
    GError **error)
{
  if (!pxl_input_map (input, error))
    return FALSE;
  for (guint p = 0; p < input->n_maps && context->device; p++) {
    GstMemory *memory = input->maps[p].memory;
    PxlPlane *plane = &input->frame.planes[p];

    if (!(plane->shared =
                pxl_pinned_memory_find (memory, context->device, NULL)))
      continue;
    /* With unified memory the address holds only as long as the map. */
    plane->memory =
        context->device->is_unified || pxl_pinned_memory_has_writer (memory)
        ? PXL_MEMORY_PINNED
        : PXL_MEMORY_PINNED_WRITER_WAITS;
    *path = "pool";
  }
  return TRUE;
}

const PxlImporter pxl_pinned_importer = {
  .propose = pinned_propose,
  .import = pinned_import,
  .free_state = gst_object_unref,
};

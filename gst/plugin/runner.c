#include "runner.h"

#include <gst/pixellist/pixellist-opencl.h>

#include "cpu/cpu.h"
#include "memory/cuda-input.h"
#include "opencl/discover.h"
#include "opencl/opencl.h"
#include "memory/pinned.h"
#include "memory/recycled.h"

struct PxlRunner
{
  PxlSelector *selector;
  /* NULL on the CPU. */
  PxlDevice *device;
  GstAllocator *allocator;
  PxlCuda *cuda;
};

static gboolean
get_application_context (
    GstElement *element, cl_context *context, cl_device_id *id)
{
  const gchar *type = GST_PIXEL_LIST_OPENCL_CONTEXT_TYPE;
  g_autoptr (GstContext) given = gst_element_get_context (element, type);

  if (!given) {
    gst_element_post_message (
        element, gst_message_new_need_context (GST_OBJECT (element), type));
    given = gst_element_get_context (element, type);
  }
  return given &&
      gst_structure_get (gst_context_get_structure (given), "context",
          G_TYPE_POINTER, context, "device", G_TYPE_POINTER, id, NULL);
}

/* Leaves the device NULL where the CPU is to be used. */
static gboolean
open_device (PxlRunner *self, GstElement *element, PxlBackendChoice choice,
    const gchar *wanted, GError **error)
{
  gboolean optional = choice == PXL_BACKEND_AUTO && !wanted;
  g_autoptr (GError) failure = NULL;
  cl_context context = NULL;
  cl_device_id id;

  if (choice == PXL_BACKEND_CPU)
    return TRUE;
  /* A device named on the element outranks a context for the whole pipeline. */
  if (wanted || !get_application_context (element, &context, &id))
    id = pxl_discover (wanted, optional, &failure);
  if (id)
    return (self->device = pxl_device_open (id, context, error)) != NULL;
  if (!optional)
    g_propagate_error (error, g_steal_pointer (&failure));
  return optional;
}

PxlRunner *
pxl_runner_new (GstElement *element, PxlBackendChoice choice,
    const gchar *wanted, GError **error)
{
  PxlRunner *self = g_new0 (PxlRunner, 1);

  if (wanted && !*wanted)
    wanted = NULL;
  if (open_device (self, element, choice, wanted, error))
    self->selector = self->device
        ? pxl_opencl_selector_new (self->device, 0, error)
        : pxl_cpu_selector_new (wanted, error);
  if (!self->selector)
    g_clear_pointer (&self, pxl_runner_free);
  else if (self->device)
    self->allocator = pxl_pinned_allocator_new (self->device);
  return self;
}

void
pxl_runner_free (PxlRunner *self)
{
  g_clear_pointer (&self->selector, pxl_selector_free);
  g_clear_pointer (&self->cuda, pxl_cuda_free);
  gst_clear_object (&self->allocator);
  g_clear_pointer (&self->device, pxl_device_unref);
  g_free (self);
}

PxlSelector *
pxl_runner_get_selector (PxlRunner *self)
{
  return self->selector;
}

/* A sink's own memory saves it a copy, and is pinned when it comes round. */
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

void
pxl_runner_propose (PxlRunner *self, GstElement *element, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;
  GstAllocationParams params;
  GstStructure *config;
  gboolean need_pool;
  PxlStream stream;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (!self->device || !caps ||
      pxl_cuda_propose (element, self->device, query) ||
      downstream_has_memory (query) ||
      !pxl_stream_from_caps (&stream, caps, NULL))
    return;

  /* Producers overwrite a pool's allocator with the query's first. */
  gst_allocation_params_init (&params);
  if (gst_query_get_n_allocation_params (query) > 0) {
    gst_query_parse_nth_allocation_param (query, 0, NULL, &params);
    gst_query_set_nth_allocation_param (query, 0, self->allocator, &params);
  } else {
    gst_query_add_allocation_param (query, self->allocator, &params);
  }
  if (gst_query_get_n_allocation_pools (query) > 0)
    return;

  if (need_pool) {
    pool =
        stream.is_raw ? gst_video_buffer_pool_new () : gst_buffer_pool_new ();
    config = gst_buffer_pool_get_config (pool);
    gst_buffer_pool_config_set_params (
        config, caps, (guint) stream.info.size, 0, 0);
    gst_buffer_pool_config_set_allocator (config, self->allocator, &params);
    if (!gst_buffer_pool_set_config (pool, config))
      gst_clear_object (&pool);
  }
  /* Two, so that upstream can write one frame while the other is uploaded. */
  gst_query_add_allocation_pool (query, pool, (guint) stream.info.size, 2, 0);
}

const gchar *
pxl_runner_resolve (PxlRunner *self, PxlInput *input, GError **error)
{
  const gchar *cuda_path = pxl_cuda_resolve (&self->cuda, self->device, input);
  const gchar *path = self->device ? "copy" : "in-place";

  if (input->frame.planes[0].memory == PXL_MEMORY_DEVICE)
    return cuda_path;
  if (!pxl_input_map (input, error))
    return NULL;
  for (guint p = 0; p < input->n_maps && self->device; p++) {
    PxlPlane *plane = &input->frame.planes[p];

    if (pxl_pinned_describe (input->maps[p].memory, self->device, plane)) {
      path = "pool";
    } else if (pxl_recycled_visit (
                   &input->maps[p], plane->data, self->device, self)) {
      plane->memory = PXL_MEMORY_PINNED;
      path = "recycled";
    }
  }
  return cuda_path ? cuda_path : path;
}
